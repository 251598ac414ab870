"""From a data set to the content of a model file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
from numpy.linalg import LinAlgError
from threadpoolctl import threadpool_limits

from edge.errors import InkwatchError
from edge.light.model import Kind, ModelCard
from trainer.data.dataset import Dataset
from trainer.data.examples import emphasis_for, make_examples
from trainer.export import export
from trainer.learners.ensemble import Ensemble
from trainer.learners.relm import RELM
from trainer.memory import Memory
from trainer.optimisers.search import Curve, Search
from trainer.recipes import METHODS, Recipe
from trainer.tuning import tune

# Where tuning starts, and what too few groups get. Found on real prints' training folds.
STARTS: dict[Kind, dict[str, float]] = {
    "blind": {"spread": 3.5, "C": 1.0, "whitening": 0.0},
    "relative": {"spread": 0.5, "C": 300.0, "context": 0.2, "whitening": 0.0},
}


@dataclass(frozen=True)
class Trained:
    content: bytes
    recipe: Recipe  # With what tuning chose.
    curve: Curve  # Of the first member's search.


def train(dataset: Dataset, recipe: Recipe, show_progress: bool = False) -> Trained:
    examples = make_examples(dataset, recipe)
    with repeatable_algebra():
        machine = make_machine(recipe, show_progress)
        machine.set_params(emphasis=emphasis_for(examples, recipe))
        chosen = tune(machine, examples, _open_settings(recipe))
        recipe = recipe.model_copy(update=chosen)
        ensemble = Ensemble(machine.set_params(**chosen), recipe.members)
        ensemble.fit(examples.features, examples.targets, examples.weights, examples.groups)
        provenance = {
            "trainer": f"inkwatch {version('inkwatch')}",
            "recipe": recipe.model_dump(),
            "frames": len(dataset),
            "data_sha256": dataset.digest(),
        }
        card = ModelCard(
            kind=recipe.kind, grid=dataset.grid, inputs=recipe.inputs, provenance=provenance
        )
        memory = Memory.of(ensemble, dataset.fingerprints()) if recipe.online else None
        content = export(ensemble, card, examples.features, memory)
    return Trained(content, recipe, ensemble.members_[0].curve_)


@contextmanager
def repeatable_algebra() -> Iterator[None]:
    # Sums round differently with each count of threads, and the search magnifies the difference.
    with threadpool_limits(1):
        try:
            yield
        except LinAlgError as error:
            raise InkwatchError("the fit is too ill-conditioned; fit with a smaller C") from error


def make_machine(recipe: Recipe, show_progress: bool = False) -> RELM:
    method = METHODS[recipe.method]
    budget = recipe.agents, recipe.iterations, recipe.evaluations
    settings = STARTS[recipe.kind] | recipe.model_dump(exclude_none=True)
    return RELM(
        recipe.nodes,
        np.inf if method.learner == "elm" else settings["C"],
        node=recipe.node,
        kernel=method.learner == "kelm",
        biases=recipe.biases,
        spread=settings["spread"] if recipe.scaled else None,
        whitening=settings["whitening"],
        # Swapping frame and golden must invert the gains.
        odd=recipe.kind == "relative",
        context=settings["context"],
        robust=recipe.robust,
        rotated=method.forest,
        search=method.optimiser and Search(method.optimiser, *budget, show_progress),
        space=recipe.space,
        fitness=recipe.fitness,
        random_state=recipe.seed,
    )


def _open_settings(recipe: Recipe) -> dict[str, float]:
    unused = set() if recipe.scaled else {"spread", "whitening"}
    if METHODS[recipe.method].learner == "elm":
        unused.add("C")
    return {
        name: value
        for name, value in STARTS[recipe.kind].items()
        if getattr(recipe, name) is None and name not in unused
    }
