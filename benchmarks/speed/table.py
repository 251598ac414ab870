"""Figures beside their targets, as rows of a Markdown table."""

import operator
from dataclasses import dataclass
from typing import Literal

_HOLDS = {"at most": operator.le, "under": operator.lt, "at least": operator.ge}


@dataclass(frozen=True)
class Target:
    relation: Literal["at most", "under", "at least"]
    limit: float


@dataclass(frozen=True)
class Row:
    work: str
    measured: str  # What the figure was worked out from.
    figure: float
    unit: str = "x"
    target: Target | None = None

    @property
    def is_missed(self) -> bool:
        target = self.target
        return target is not None and not _HOLDS[target.relation](self.figure, target.limit)

    def __str__(self) -> str:
        figure = f"{self.figure:.{0 if self.figure >= 100 else 2}f} {self.unit}"
        if self.target is None:
            return line(self.work, self.measured, figure, "", "")
        target = f"{self.target.relation} {self.target.limit:g} {self.unit}"
        return line(self.work, self.measured, figure, target, "MISSED" if self.is_missed else "met")


def ratio(work: str, seconds: float, other_s: float, target: Target | None = None) -> Row:
    return Row(work, f"{duration(seconds)} / {duration(other_s)}", seconds / other_s, "x", target)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2f} ms"


def line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def heading(*cells: str) -> str:
    return f"\n{line(*cells)}\n{'|---' * len(cells)}|"
