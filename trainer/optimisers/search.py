"""What all optimisers share: bounds, the count of evaluations, the best so far and progress."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from edge.arrays import Array


class Objective:
    """A fitness to minimise within bounds. It remembers the best position that it was shown."""

    def __init__(self, fitness: Callable[[Array], float], lower: Array, upper: Array) -> None:
        self._fitness = fitness
        self.lower, self.upper = lower, upper
        self.best: Array = (lower + upper) / 2
        self.best_fitness = np.inf
        self.evaluations = 0

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return rng.uniform(self.lower, self.upper, (count, len(self.lower)))

    def visit(self, position: Array) -> tuple[Array, float]:
        """The position clipped to the bounds, and its fitness."""
        position = np.minimum(np.maximum(position, self.lower), self.upper)
        fitness = self._fitness(position)
        self.evaluations += 1
        if fitness < self.best_fitness:
            self.best, self.best_fitness = position, fitness
        return position, fitness


# Takes an objective, a generator, and the counts of agents and iterations. Yields after each
# iteration.
Optimiser = Callable[[Objective, np.random.Generator, int, int], Iterator[None]]


@dataclass(frozen=True)
class Search:
    """An optimiser and its budget, which by default is that of Li et al. (2024)."""

    optimiser: Optimiser
    agents: int = 50
    iterations: int = 30
    show_progress: bool = False

    def run(self, objective: Objective, rng: np.random.Generator) -> list[tuple[int, float]]:
        """Leave the answer in `objective.best`. Returns (evaluations, fitness) per iteration."""
        steps = self.optimiser(objective, rng, self.agents, self.iterations)
        curve = []
        with tqdm(steps, "Searching", self.iterations, disable=not self.show_progress) as bar:
            for _ in bar:
                curve.append((objective.evaluations, objective.best_fitness))
                bar.set_postfix(rmse=objective.best_fitness, refresh=False)
        return curve
