"""The methods, and the presets that say how they are used."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from edge.errors import InkwatchError
from edge.light.grey_edge import FeatureGrid
from edge.light.model import Inputs, Kind
from edge.settings import Settings, parse_settings
from trainer.learners.hidden import Node
from trainer.learners.relm import Fitness, Space
from trainer.optimisers.beluga import beluga
from trainer.optimisers.butterfly import butterfly
from trainer.optimisers.evolution import evolution
from trainer.optimisers.remora import remora
from trainer.optimisers.seagull import seagull
from trainer.optimisers.search import Optimiser
from trainer.optimisers.sparrow import sparrow
from trainer.optimisers.swarm import swarm
from trainer.optimisers.whale import whale

FOREST_SIZE = 6  # That of Zhou et al. (2019).


@dataclass(frozen=True)
class Method:
    learner: Literal["elm", "kelm", "relm", "oselm"]
    optimiser: Optimiser | None = None
    forest: bool = False


METHODS = {
    "elm": Method("elm"),
    "kelm": Method("kelm"),
    "relm": Method("relm"),
    "roa-relm": Method("relm", remora),
    "soa-relm": Method("relm", seagull),
    "woa-relm": Method("relm", whale),
    "boa-relm": Method("relm", butterfly),
    "bwo-relm": Method("relm", beluga),
    "pso-relm": Method("relm", swarm),
    "ssa-relm": Method("relm", sparrow),
    "oselm": Method("oselm"),
    "de-oselm": Method("oselm", evolution),
    "pso-oselm": Method("oselm", swarm),
    "rf-oselm": Method("oselm", forest=True),
    "rf-de-oselm": Method("oselm", evolution, forest=True),
}
DEFAULT_METHOD = "roa-relm"


class Recipe(Settings):
    """All that decides a model, apart from its data. The numbers are those of Li et al. (2024).

    `C`, `spread`, `whitening` and `context` are chosen by cross-validation if they are None.
    """

    kind: Kind
    method: str = DEFAULT_METHOD
    seed: int = Field(default=0, ge=0, lt=2**32)
    scales: tuple[int, ...] = (0,)
    cues: bool = False
    chromaticities: bool = False  # Features and answers are r and g, not logarithms.
    crops: int = Field(default=0, ge=0, le=32)
    drift: float = Field(default=0.0, ge=0, le=1)
    relight: bool = False
    weigh_pairs: bool = False
    emphasis: float = 0.0
    scaled: bool = True
    spread: float | None = Field(default=None, ge=1e-3, le=100)
    whitening: float | None = Field(default=None, ge=0, le=1)
    context: float | None = Field(default=0.0, ge=0, le=100)
    node: Node = "sigmoid"
    nodes: int = Field(default=100, ge=1, le=5000)
    biases: tuple[float, float] = (-1.0, 1.0)
    # Above 1e9, I/C is lost in the rounding of H'H.
    C: float | None = Field(default=125.0, ge=1e-9, le=1e9)
    robust: bool = False
    members: int = Field(default=1, ge=1, le=50)
    space: Space = "weights"
    fitness: Fitness = "training"
    agents: int = Field(default=50, ge=1, le=1000)
    iterations: int = Field(default=30, ge=1, le=100_000)
    evaluations: int | None = Field(default=None, ge=1, le=10_000_000)

    @property
    def grid(self) -> FeatureGrid:
        return FeatureGrid(scales=self.scales, cues=self.cues)

    @property
    def inputs(self) -> Inputs:
        if self.chromaticities:
            return "chromaticities"
        return "ratios" if self.context == 0 else "ratios and context"

    @property
    def online(self) -> bool:
        return METHODS[self.method].learner == "oselm"


_BEST_SEARCH = {"space": "gains", "fitness": "held-out", "agents": 10, "iterations": 12}
_PAPER = {"scales": (1, 2), "scaled": False}
PRESETS: dict[str, dict[Kind, dict[str, Any]]] = {
    "best": {
        "blind": _BEST_SEARCH
        | {"cues": True, "crops": 8, "drift": 0.03, "relight": True, "emphasis": 5.0}
        | {"robust": True, "nodes": 600, "biases": (-3.0, 3.0), "C": None},
        "relative": _BEST_SEARCH
        | {"crops": 16, "drift": 0.03, "context": None, "nodes": 400, "C": None},
    },
    # For thousands of frames, which need no augmentation, and for the least work on the box.
    "lean": {"blind": {}, "relative": {"weigh_pairs": True}},
    # The papers have no relative model. It keeps logarithms, because a gain is a ratio.
    "paper": {"blind": _PAPER | {"chromaticities": True}, "relative": _PAPER},
}
_SECOND_PAPER = {"nodes": 20, "biases": (0.0, 1.0), "iterations": 100}
# Each of these makes a row depend on the other frames, which an update does not have.
_BATCH_ONLY = ("relight", "robust", "weigh_pairs")


def make_recipe(
    kind: Kind, method: str = DEFAULT_METHOD, preset: str = "best", **changes: Any
) -> Recipe:
    """The preset's recipe for a method, with those changes that are not None."""
    values = dict(PRESETS[preset][kind])
    changes = {name: value for name, value in changes.items() if value is not None}
    if METHODS[method].forest:
        values["members"] = FOREST_SIZE
    if METHODS[method].learner == "oselm":
        values |= dict.fromkeys(_BATCH_ONLY, False) | (_SECOND_PAPER if preset == "paper" else {})
        if refused := [name for name in _BATCH_ONLY if changes.get(name)]:
            raise InkwatchError(
                f"--{refused[0]} needs all frames at once, so {method} cannot use it"
            )
    if kind == "blind" and changes.get("context"):
        raise InkwatchError("--context is for a --relative model")
    if changes.keys() & {"spread", "whitening"} or changes.get("context"):
        values["scaled"] = True
    return parse_settings(values | changes | {"kind": kind, "method": method}, Recipe, "options")
