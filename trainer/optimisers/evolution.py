"""Differential evolution, DE (Storn and Price, 1997): SciPy's, with its default settings."""

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, differential_evolution

from trainer.optimisers.search import Objective, Schedule

MIN_AGENTS = 5  # SciPy takes no smaller population.


def evolution(
    objective: Objective, rng: np.random.Generator, agents: int, schedule: Schedule
) -> None:
    def is_over(intermediate_result: OptimizeResult) -> bool:
        return next(schedule, None) is None

    next(schedule)
    differential_evolution(
        lambda position: objective.visit(position)[1],
        Bounds(objective.lower, objective.upper),
        init=objective.draw(rng, max(agents, MIN_AGENTS)),
        rng=rng,
        callback=is_over,
        # Only the schedule ends the search, and nothing is evaluated after it.
        maxiter=2**62,
        tol=0,
        atol=-1,
        polish=False,
    )
