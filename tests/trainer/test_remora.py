import numpy as np
import pytest

from trainer.optimisers.remora import remora
from trainer.optimisers.search import Objective, Search

# The remoras are drawn towards the origin, so the optimum lies well away from it.
OPTIMUM = np.array([0.7, -0.5, 0.6, -0.8, 0.4, 0.55])


def shifted_sphere(visited):
    def fitness(position):
        visited.append(position.copy())
        return float(np.square(position - OPTIMUM).sum())

    return Objective(fitness, -np.ones(6), np.ones(6))


@pytest.mark.parametrize("seed", range(3))
def test_it_beats_random_search_at_an_equal_count_of_evaluations(seed):
    rng = np.random.default_rng(seed)
    objective = shifted_sphere([])
    Search(remora).run(objective, rng)
    guesses = objective.draw(rng, objective.evaluations)
    assert objective.best_fitness < np.square(guesses - OPTIMUM).sum(axis=1).min() / 2


def test_it_stays_in_bounds_and_reports_the_best_that_it_saw():
    visited = []
    objective = shifted_sphere(visited)
    curve = Search(remora, agents=8, iterations=5).run(objective, np.random.default_rng(0))
    errors = np.square(np.array(visited) - OPTIMUM).sum(axis=1)
    assert np.abs(visited).max() <= 1
    assert 8 + 2 * 40 < len(visited) < 8 + 3 * 40
    assert len(curve) == 5
    assert curve == [(count, errors[:count].min()) for count, _ in curve]
    np.testing.assert_array_equal(objective.best, visited[errors.argmin()])
