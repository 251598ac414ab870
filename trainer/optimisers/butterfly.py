"""The butterfly optimisation algorithm, BOA (Arora and Singh, 2019). Fitness must be >= 0."""

import numpy as np

from trainer.optimisers.search import Objective, Schedule

# Table 4 of Li et al. (2024).
SWITCH = 0.8
POWER_EXPONENT = 0.1
SENSORY_MODALITY = 0.1


def butterfly(
    objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule
) -> None:
    positions, fitnesses = objective.visit_all(objective.draw(rng, agents))
    for _ in schedule:
        for agent, position in enumerate(positions):
            fragrance = SENSORY_MODALITY * fitnesses[agent] ** POWER_EXPONENT
            if rng.random() < SWITCH:
                towards, away = objective.best, position
            else:
                towards, away = positions[rng.integers(agents, size=2)]
            step = (rng.random() ** 2 * towards - away) * fragrance
            moved, fitness = objective.visit(position + step)
            if fitness <= fitnesses[agent]:
                positions[agent], fitnesses[agent] = moved, fitness
