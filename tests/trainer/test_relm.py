import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from trainer.data.examples import Examples
from trainer.learners.relm import RELM
from trainer.learners.scaling import Scaling
from trainer.optimisers.remora import remora
from trainer.optimisers.search import Search
from trainer.tuning import choose_scaling

seeds = st.integers(0, 2**32 - 1)


def curved(seed, rows=120):
    features = np.random.default_rng(seed).normal(size=(rows, 4))
    return features, np.sin(features[:, :3]) * features[:, 1:]


@parametrize_with_checks([RELM(), RELM(search=Search(remora, agents=2, iterations=1))])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@given(seeds, st.floats(0.01, 1000), st.integers(1, 150))
def test_beta_is_ridge_regression_on_sigmoid_nodes(seed, C, nodes):
    X, y = curved(seed)
    weights = np.random.default_rng(seed).uniform(0.1, 3, len(X))
    machine = RELM(nodes, C, random_state=seed).fit(X, y, weights)
    H = expit(machine.scaling_.apply(X) @ machine.hidden_.weights + machine.hidden_.biases)
    ridge = Ridge(alpha=1 / C, fit_intercept=False, solver="svd").fit(H, y, weights)
    np.testing.assert_allclose(machine.predict(X), ridge.predict(H), atol=1e-7)


@given(seeds)
def test_an_odd_machine_changes_sign_with_its_input(seed):
    X, y = curved(seed)
    machine = RELM(20, odd=True, random_state=seed).fit(X + 1, y + 1)
    np.testing.assert_allclose(machine.predict(-X), -machine.predict(X), atol=1e-12)
    assert np.abs(machine.predict(X)).max() > 0.1


@given(seeds, st.floats(0.1, 4), st.floats(0, 1))
def test_scaling_gives_the_spread_asked_for(seed, spread, whitening):
    X = curved(seed)[0] * [100, 1, 0.1, 0] + 5
    scaled = Scaling.fit(X, np.ones(len(X)), spread, whitening, centred=True).apply(X)
    assert np.sqrt(np.square(scaled).sum(axis=1).mean() / 3) == pytest.approx(spread)


def test_full_whitening_decorrelates():
    X = curved(0)[0] @ np.triu(np.ones((4, 4)))
    scaled = Scaling.fit(X, np.ones(len(X)), 1, 1, centred=True).apply(X)
    np.testing.assert_allclose(np.corrcoef(scaled.T), np.eye(4), atol=0.01)


def test_the_search_lowers_the_true_training_error_and_keeps_its_bounds():
    X, y = curved(1)

    def rmse(machine):
        return np.sqrt(np.square(machine.fit(X, y).predict(X) - y).sum(axis=1).mean())

    searched = RELM(10, search=Search(remora, 10, 15), random_state=0)
    assert rmse(searched) < min(rmse(RELM(10, random_state=seed)) for seed in range(10))
    assert searched.curve_[-1][1] == pytest.approx(rmse(searched), rel=1e-4)
    assert np.abs(searched.hidden_.weights).max() <= 1


def test_tuning_whitens_when_the_answer_lies_in_a_faint_direction():
    X = curved(2, rows=400)[0] * [1, 1, 1, 0.01]
    examples = Examples(X, X[:, [3, 3, 3]], np.ones(400), np.arange(400) // 5)
    assert choose_scaling(RELM(30, random_state=0), examples)["whitening"] == 1
