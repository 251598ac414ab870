"""The whale optimisation algorithm, WOA (Mirjalili and Lewis, 2016)."""

import numpy as np

from trainer.optimisers.search import Objective, Schedule


def whale(objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule) -> None:
    positions, _ = objective.visit_all(objective.draw(rng, agents))
    for done in schedule:
        for agent, position in enumerate(positions):
            if rng.random() < 0.5:
                A, C = 2 * (1 - done) * rng.uniform(-1, 1), 2 * rng.random()
                prey = objective.best if abs(A) < 1 else positions[rng.integers(agents)]
                moved = prey - A * np.abs(C * prey - position)
            else:
                turn = rng.uniform(-1, 1)
                spiral = np.exp(turn) * np.cos(2 * np.pi * turn)
                moved = objective.best + spiral * np.abs(objective.best - position)
            positions[agent], _ = objective.visit(moved)
