"""`pytest -s` prints each optimiser's result against random search."""

import numpy as np
import pytest

from trainer.optimisers.remora import remora
from trainer.optimisers.search import Objective, Search
from trainer.recipes import METHODS

# Several of them are drawn towards the origin, so the optimum lies well away from it.
OPTIMUM = np.array([0.7, -0.5, 0.6, -0.8, 0.4, 0.55])
OPTIMISERS = {
    each.optimiser.__name__: each.optimiser for each in METHODS.values() if each.optimiser
}
NO_BETTER_THAN_RANDOM = {"seagull", "butterfly"}  # docs/methods.md says so.
EVALUATIONS, SEEDS = 3750, 9


def shifted_sphere(visited):
    def fitness(position):
        visited.append(position.copy())
        return float(np.square(position - OPTIMUM).sum())

    return Objective(fitness, -np.ones(6), np.ones(6))


@pytest.mark.parametrize("name", OPTIMISERS)
def test_against_random_search_at_an_equal_count_of_evaluations(name):
    found, guessed = [], []
    for seed in range(SEEDS):
        objective = shifted_sphere([])
        Search(OPTIMISERS[name], evaluations=EVALUATIONS).run(
            objective, np.random.default_rng(seed)
        )
        found.append(objective.best_fitness)
        guesses = objective.draw(np.random.default_rng(seed + SEEDS), EVALUATIONS)
        guessed.append(np.square(guesses - OPTIMUM).sum(axis=1).min())
    print(f"\n{name}: median {np.median(found):.2g}, random search {np.median(guessed):.2g}")
    assert (np.median(found) < np.median(guessed)) == (name not in NO_BETTER_THAN_RANDOM)
    assert name != "remora" or np.median(found) < np.median(guessed) / 2


@pytest.mark.parametrize("name", OPTIMISERS)
@pytest.mark.parametrize(("agents", "budget"), [(8, 101), (8, 3), (1, 20)])
def test_it_keeps_bounds_and_budget_and_reports_the_best_that_it_saw(name, agents, budget):
    visited = []
    objective = shifted_sphere(visited)
    search = Search(OPTIMISERS[name], agents, evaluations=budget)
    curve = search.run(objective, np.random.default_rng(0))
    errors = np.square(np.array(visited) - OPTIMUM).sum(axis=1)
    assert np.abs(visited).max() <= 1
    assert len(visited) == curve[-1][0] == budget
    assert curve == [(count, errors[:count].min()) for count, _ in curve]
    np.testing.assert_array_equal(objective.best, visited[errors.argmin()])


@pytest.mark.parametrize("name", OPTIMISERS)
def test_without_a_budget_it_makes_the_iterations_asked_for(name):
    curve = Search(OPTIMISERS[name], 8, 5).run(shifted_sphere([]), np.random.default_rng(0))
    least, most = (2.1, 2.9) if OPTIMISERS[name] is remora else (1, 1.25)
    assert len(curve) == 5
    assert least <= (curve[-1][0] - 8) / 40 <= most
