"""From a data set to the content of a model file."""

from dataclasses import asdict, dataclass
from importlib.metadata import version

from numpy.linalg import LinAlgError
from threadpoolctl import threadpool_limits

from edge.errors import InkwatchError
from edge.light.model import Kind, ModelCard
from trainer.data.dataset import Dataset
from trainer.data.examples import blind_examples, relative_examples
from trainer.export import export
from trainer.learners.relm import RELM
from trainer.optimisers.remora import remora
from trainer.optimisers.search import Optimiser, Search
from trainer.tuning import choose_scaling

METHODS: dict[str, Optimiser | None] = {"roa-relm": remora, "relm": None}


@dataclass(frozen=True)
class Recipe:
    """All that decides a model, apart from its data. The numbers are those of Li et al. (2024)."""

    kind: Kind
    method: str = "roa-relm"
    seed: int = 0
    nodes: int = 100
    C: float = 125.0
    agents: int = Search.agents
    iterations: int = Search.iterations


def train(dataset: Dataset, recipe: Recipe, show_progress: bool = False) -> bytes:
    examples = relative_examples(dataset) if recipe.kind == "relative" else blind_examples(dataset)
    machine = _machine(recipe, show_progress)
    # Sums round differently with each count of threads, and the search magnifies the difference.
    with threadpool_limits(1):
        try:
            scaling = choose_scaling(machine, examples)
            machine.set_params(**scaling).fit(examples.features, examples.targets, examples.weights)
        except LinAlgError as error:
            raise InkwatchError("the fit is too ill-conditioned; fit with a smaller C") from error
    provenance = {
        "trainer": f"inkwatch {version('inkwatch')}",
        "recipe": asdict(recipe) | scaling,
        "frames": len(dataset),
        "data_sha256": dataset.digest(),
    }
    card = ModelCard(kind=recipe.kind, grid=dataset.grid, provenance=provenance)
    return export(machine, card, examples.features)


def _machine(recipe: Recipe, show_progress: bool) -> RELM:
    optimiser = METHODS[recipe.method]
    return RELM(
        nodes=recipe.nodes,
        C=recipe.C,
        # Swapping frame and golden must invert the gains.
        odd=recipe.kind == "relative",
        search=optimiser and Search(optimiser, recipe.agents, recipe.iterations, show_progress),
        random_state=recipe.seed,
    )
