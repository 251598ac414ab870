"""Taking new frames into an online model, without the frames that it has learned from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from edge.errors import InkwatchError
from edge.light.model import MAX_MODEL_BYTES, LightModel, ModelCard
from edge.settings import parse_settings
from edge.storage import read_file
from trainer.data.dataset import Dataset
from trainer.data.examples import make_examples
from trainer.export import export
from trainer.learners.ensemble import Ensemble
from trainer.memory import MEMORY_KEY, Memory
from trainer.recipes import METHODS, Recipe
from trainer.training import make_machine, repeatable_algebra


@dataclass(frozen=True, eq=False)
class OnlineModel:
    card: ModelCard
    recipe: Recipe
    memory: Memory

    @classmethod
    def open(cls, path: Path) -> "OnlineModel":
        model = LightModel(read_file(path, MAX_MODEL_BYTES), str(path), None)
        metadata = onnx.load_from_string(model.content).metadata_props
        texts = [entry.value for entry in metadata if entry.key == MEMORY_KEY]
        if not texts:
            online = ", ".join(
                name for name, method in METHODS.items() if method.learner == "oselm"
            )
            raise InkwatchError(
                f"{path}: this model cannot go on learning; fit one with a --method of {online}"
            )
        recipe = parse_settings(model.card.provenance.get("recipe"), Recipe, str(path))
        if recipe.method not in METHODS:
            raise InkwatchError(f"{path}: method {recipe.method!r:.40} needs a newer inkwatch")
        return cls(model.card, recipe, Memory.load(texts[0], recipe.node, str(path)))

    def updated(self, dataset: Dataset) -> tuple[bytes, int]:
        """The new model's content, and the count of frames that were new to it.

        A frame that it knows adds no row of its own, but can be the golden of a new one.
        """
        examples = make_examples(dataset, self.recipe)
        new = ~np.isin(dataset.fingerprints(), self.memory.seen)
        rows = new[examples.frames].any(axis=1)
        if not rows.any():
            raise InkwatchError(f"{dataset.folder}: the model has learned from all of this already")
        # A frame that found no partner has taught nothing yet.
        learned = np.intersect1d(np.flatnonzero(new), examples.frames)
        seen = np.concatenate([self.memory.seen, dataset.fingerprints()[learned]])
        earlier = self.card.provenance
        updates = [*earlier.get("updates_sha256", []), dataset.digest()]
        provenance = earlier | {"frames": len(seen), "updates_sha256": updates}
        card = self.card.model_copy(update={"provenance": provenance})
        with repeatable_algebra():
            ensemble = Ensemble(make_machine(self.recipe)).resume(self.memory.members)
            ensemble.partial_fit(
                examples.features[rows], examples.targets[rows], examples.weights[rows]
            )
            content = export(ensemble, card, examples.features, Memory.of(ensemble, seen))
        return content, len(learned)
