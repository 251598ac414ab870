"""Beluga whale optimisation, BWO (Zhong, Li and Meng, 2022)."""

import numpy as np

from edge.arrays import Array
from trainer.optimisers.search import Objective, Schedule

# The algorithm's Levy flight: its exponent, Mantegna's sigma for that, and the scale of a step.
LEVY_EXPONENT, LEVY_SIGMA, LEVY_SCALE = 1.5, 0.6966, 0.05


def beluga(objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule) -> None:
    positions, fitnesses = objective.visit_all(objective.draw(rng, agents))

    def try_out(agent: int, position: Array) -> None:
        moved, fitness = objective.visit(position)
        if fitness < fitnesses[agent]:
            positions[agent], fitnesses[agent] = moved, fitness

    for done in schedule:
        fall_chance = 0.1 - 0.05 * done
        for agent, position in enumerate(positions):
            balance = rng.random() * (1 - done / 2)
            other = positions[rng.integers(agents)]
            if balance > 0.5:
                try_out(agent, _swim(rng, position, other))
            else:
                try_out(agent, _prey(rng, objective.best, position, other, done))
            if balance <= fall_chance:
                step = (objective.upper - objective.lower) * np.exp(
                    -2 * fall_chance * agents * done
                )
                r5, r6, r7 = rng.random(3)
                try_out(agent, r5 * position - r6 * other + r7 * step)


def _swim(rng: np.random.Generator, position: Array, other: Array) -> Array:
    """In a random order of the dimensions, sines and cosines take turns."""
    order = rng.permutation(len(position))
    reach, angle = 1 + rng.random(), 2 * np.pi * rng.random()
    wave = np.where(order % 2, np.sin(angle), np.cos(angle))
    moved: Array = position + (other[order[0]] - position) * reach * wave
    return moved


def _prey(
    rng: np.random.Generator, best: Array, position: Array, other: Array, done: float
) -> Array:
    r3, r4 = rng.random(2)
    u, v = rng.normal(size=(2, len(position)))
    flight = LEVY_SCALE * LEVY_SIGMA * u / np.abs(v) ** (1 / LEVY_EXPONENT)
    moved: Array = r3 * best - r4 * position + 2 * r4 * (1 - done) * flight * (other - position)
    return moved
