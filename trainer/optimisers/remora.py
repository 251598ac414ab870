"""The remora optimisation algorithm, as Li et al. (2024) use it, with its misprints put right."""

import numpy as np

from edge.arrays import Array
from trainer.optimisers.search import Objective, Schedule

REMORA_FACTOR = 0.1  # The remora's size over its host's: a constant of the algorithm.


def remora(objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule) -> None:
    positions = [objective.visit(start)[0] for start in objective.draw(rng, agents)]
    on_sailfish = rng.random(agents) < 0.5
    for done in schedule:
        for agent, previous in enumerate(positions):
            if on_sailfish[agent]:
                moved = _ride_sailfish(rng, objective.best, positions[rng.integers(agents)])
            else:
                moved = _ride_whale(rng, objective.best, previous, done)
            moved, fitness = objective.visit(moved)
            attempt, attempt_fitness = objective.visit(moved + (moved - previous) * rng.normal())
            if attempt_fitness < fitness:
                positions[agent] = attempt
                on_sailfish[agent] = rng.random() < 0.5
            else:
                positions[agent], _ = objective.visit(_feed(rng, objective.best, moved, done))


def _ride_sailfish(rng: np.random.Generator, best: Array, other: Array) -> Array:
    moved: Array = best - (rng.random() * (best + other) / 2 - other)
    return moved


def _ride_whale(rng: np.random.Generator, best: Array, position: Array, done: float) -> Array:
    alpha = 1 - rng.random() * (2 + done)
    moved: Array = position + np.abs(best - position) * (np.exp(alpha) * np.cos(2 * np.pi * alpha))
    return moved


def _feed(rng: np.random.Generator, best: Array, position: Array, done: float) -> Array:
    volume = 2 * (1 - done)
    moved: Array = position + rng.uniform(-volume, volume) * (position - REMORA_FACTOR * best)
    return moved
