"""The seagull optimisation algorithm, SOA (Dhiman and Kumar, 2019)."""

import numpy as np

from trainer.optimisers.search import Objective, Schedule

FREQUENCY = 2.0  # The algorithm's f_c: how far apart the gulls keep at first.


def seagull(
    objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule
) -> None:
    positions, _ = objective.visit_all(objective.draw(rng, agents))
    for done in schedule:
        A = FREQUENCY * (1 - done)
        B = 2 * A**2 * rng.random((agents, 1))
        distance = np.abs(A * positions + B * (objective.best - positions))
        angle = rng.uniform(0, 2 * np.pi, positions.shape)
        # The attack is the product of a spiral's x, y and z. As printed, its radius e^angle reaches
        # 535, and nearly every move would end on a bound; here the largest radius is 1.
        radius = np.exp(angle - 2 * np.pi)
        spiral = radius**3 * np.cos(angle) * np.sin(angle) * angle
        positions, _ = objective.visit_all(distance * spiral + objective.best)
