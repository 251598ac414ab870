"""What all optimisers share: bounds, the count of evaluations, the best so far and progress."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Never

import numpy as np
from tqdm import tqdm

from edge.arrays import Array

Curve = list[tuple[int, float]]  # Evaluations so far and the best fitness, after each iteration.


class _BudgetSpent(Exception):
    """Ends a search in the middle of an iteration."""


class Objective:
    """A fitness to minimise within bounds. It remembers the best position that it was shown."""

    def __init__(self, fitness: Callable[[Array], float], lower: Array, upper: Array) -> None:
        self._fitness = fitness
        self.lower, self.upper = lower, upper
        self.best: Array = (lower + upper) / 2
        self.best_fitness = np.inf
        self.evaluations = 0
        self.budget: int | None = None

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return rng.uniform(self.lower, self.upper, (count, len(self.lower)))

    def visit(self, position: Array) -> tuple[Array, float]:
        """The position clipped to the bounds, and its fitness."""
        if self.evaluations == self.budget:
            raise _BudgetSpent
        position = np.minimum(np.maximum(position, self.lower), self.upper)
        fitness = self._fitness(position)
        self.evaluations += 1
        if fitness < self.best_fitness:
            self.best, self.best_fitness = position, fitness
        return position, fitness

    def visit_all(self, positions: Array) -> tuple[Array, Array]:
        clipped, fitnesses = zip(*map(self.visit, positions), strict=True)
        return np.array(clipped), np.array(fitnesses)


Schedule = Iterator[float]  # Before each iteration, the share of the search that is done.
# Takes an objective, a generator, the count of agents and a schedule to loop over.
Optimiser = Callable[[Objective, np.random.Generator, int, Schedule], None]


@dataclass(frozen=True)
class Search:
    """An optimiser and its budget, which by default is that of Li et al. (2024).

    Optimisers spend different counts of evaluations on an iteration. To compare them, give
    `evaluations`, which then replaces `iterations`.
    """

    optimiser: Optimiser
    agents: int = 50
    iterations: int = 30
    evaluations: int | None = None
    show_progress: bool = False

    def run(self, objective: Objective, rng: np.random.Generator) -> Curve:
        """Leave the answer in `objective.best`."""
        objective.budget = self.evaluations
        curve: Curve = []

        def schedule(bar: "tqdm[Never]") -> Schedule:
            for iteration in count():
                done = objective.evaluations if self.evaluations else iteration
                bar.update(done - bar.n)
                if done >= total:
                    return
                yield done / total
                curve.append((objective.evaluations, objective.best_fitness))

        total = self.evaluations or self.iterations
        with (
            tqdm(desc="Searching", total=total, disable=not self.show_progress) as bar,
            suppress(_BudgetSpent),
        ):
            self.optimiser(objective, rng, self.agents, schedule(bar))
        if not curve or curve[-1][0] < objective.evaluations:
            curve.append((objective.evaluations, objective.best_fitness))
        return curve
