"""The sparrow search algorithm, SSA (Xue and Shen, 2020)."""

import numpy as np

from edge.arrays import Array
from trainer.optimisers.search import Objective, Schedule

SAFETY_THRESHOLD, PRODUCER_SHARE, SENTRY_SHARE = 0.6, 0.7, 0.2  # Table 4 of Li et al. (2024).
# The producers' step shrinks with the count of iterations. A budget of evaluations fixes no such
# count, so that of Table 4 is used.
PRODUCER_PATIENCE = 30


def sparrow(
    objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule
) -> None:
    positions, fitnesses = objective.visit_all(objective.draw(rng, agents))
    producers = max(1, round(PRODUCER_SHARE * agents))

    def try_out(agent: int, position: Array) -> None:
        moved, fitness = objective.visit(position)
        if fitness < fitnesses[agent]:
            positions[agent], fitnesses[agent] = moved, fitness

    for _ in schedule:
        ranking = np.argsort(fitnesses)
        worst, safe = positions[ranking[-1]].copy(), rng.random() < SAFETY_THRESHOLD
        for rank, agent in enumerate(ranking, start=1):
            position = positions[agent]
            if rank <= producers and safe:
                moved = position * np.exp(-rank / ((1 - rng.random()) * PRODUCER_PATIENCE))
            elif rank <= producers:
                moved = position + rng.normal()
            else:  # With so many producers, every scrounger is in the worse half, and flies off.
                moved = rng.normal() * np.exp((worst - position) / rank**2)
            try_out(agent, moved)
        for agent in rng.choice(agents, round(SENTRY_SHARE * agents), replace=False):
            position, best = positions[agent], objective.best
            if fitnesses[agent] > objective.best_fitness:
                moved = best + rng.normal(size=len(best)) * np.abs(position - best)
            else:
                lead = fitnesses.max() - fitnesses[agent] + np.finfo(float).eps
                moved = position + rng.uniform(-1, 1) * np.abs(position - worst) / lead
            try_out(agent, moved)
