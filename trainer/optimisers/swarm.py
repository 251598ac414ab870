"""Particle swarm optimisation, PSO (Kennedy and Eberhart, 1995), with an inertia weight."""

import numpy as np

from trainer.optimisers.search import Objective, Schedule

INERTIA, OWN_PULL, SWARM_PULL = 0.8, 2.0, 2.0  # Table 4 of Li et al. (2024).
# Share of the range per iteration, as is customary. With these pulls, no limit means divergence.
MAX_SPEED = 0.2


def swarm(objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule) -> None:
    positions, own_fitnesses = objective.visit_all(objective.draw(rng, agents))
    own_bests, velocities = positions.copy(), np.zeros_like(positions)
    limit = MAX_SPEED * (objective.upper - objective.lower)
    for _ in schedule:
        velocities *= INERTIA
        velocities += OWN_PULL * rng.random(positions.shape) * (own_bests - positions)
        velocities += SWARM_PULL * rng.random(positions.shape) * (objective.best - positions)
        velocities = velocities.clip(-limit, limit)
        positions, fitnesses = objective.visit_all(positions + velocities)
        better = fitnesses < own_fitnesses
        own_bests[better], own_fitnesses[better] = positions[better], fitnesses[better]
