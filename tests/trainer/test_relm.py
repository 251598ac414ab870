import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

from trainer.data.examples import Examples
from trainer.learners.ensemble import Ensemble
from trainer.learners.fitness import INNER_FOLDS
from trainer.learners.relm import RELM
from trainer.learners.rotation import draw_rotation
from trainer.learners.scaling import Scaling
from trainer.optimisers.remora import remora
from trainer.optimisers.search import Search
from trainer.tuning import tune

seeds = st.integers(0, 2**32 - 1)


def curved(seed, rows=120):
    features = np.random.default_rng(seed).normal(size=(rows, 4))
    return features, np.sin(features[:, :3]) * features[:, 1:]


class BriefSearch(Search):
    def __repr__(self):
        # The tests are named after it, and a function's address differs between workers.
        return "remora"


@parametrize_with_checks([RELM(), RELM(search=BriefSearch(remora, agents=2, iterations=1))])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@given(seeds, st.floats(0.01, 1000), st.integers(1, 150))
def test_beta_is_ridge_regression_on_sigmoid_nodes(seed, C, nodes):
    X, y = curved(seed)
    weights = np.random.default_rng(seed).uniform(0.1, 3, len(X))
    machine = RELM(nodes, C, random_state=seed).fit(X, y, weights)
    front = machine.network_.front
    H = expit(front.scaling.apply(X) @ front.layer.weights + front.layer.biases)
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
    assert np.abs(searched.network_.front.layer.weights).max() <= 1


def test_tuning_whitens_when_the_answer_lies_in_a_faint_direction():
    X = curved(2, rows=400)[0] * [1, 1, 1, 0.01]
    examples = Examples(X, X[:, [3, 3, 3]], np.ones(400), np.arange(400) // 5, np.arange(400))
    assert tune(RELM(30, random_state=0), examples, {"whitening": 0.0})["whitening"] == 1


@given(seeds, st.sampled_from(["sigmoid", "rbf"]), st.booleans())
def test_context_changes_the_answer_but_not_its_symmetry(seed, node, rotated):
    X, y = curved(seed)
    machine = RELM(20, node=node, odd=True, context=1.0, rotated=rotated, random_state=seed)
    found = machine.fit(X, y).predict(X)
    np.testing.assert_allclose(machine.predict(X * [-1, -1, 1, 1]), -found, atol=1e-12)
    assert not machine.predict(X * [0, 0, 1, 1]).any()
    assert np.abs(machine.predict(X * [1, 1, -1, -1]) - found).max() > 0.1


def test_robust_weights_shrug_off_wrong_labels():
    X, y = curved(3, rows=600)
    spoilt = y + 5 * (np.arange(600) % 20 == 0)[:, None]
    plain, robust = (
        np.abs(RELM(60, robust=robust, random_state=0).fit(X, spoilt).predict(X) - y).mean()
        for robust in (False, True)
    )
    assert robust < plain / 2


@pytest.mark.parametrize("kernel", [False, True])
def test_the_held_out_error_is_that_of_refitting_without_each_fold(kernel):
    (X, y), groups = curved(4), np.arange(120) // 5
    machine = RELM(30, spread=None, kernel=kernel, random_state=0)
    found = cross_val_predict(machine, X, y, cv=PredefinedSplit(groups % INNER_FOLDS))
    rmse = np.sqrt(np.square(found - y).sum(axis=1).mean())
    assert machine.held_out_error(X, y, np.ones(120), groups) == pytest.approx(rmse, rel=1e-4)


def test_a_search_for_gains_turns_noise_down():
    def rows(seed):
        X, y = curved(seed, rows=300)
        return np.hstack([X, np.random.default_rng(seed + 1).normal(size=(300, 8))]), y

    plain = RELM(60, C=10, random_state=0)
    searched = clone(plain).set_params(
        search=Search(remora, 10, 12), space="gains", fitness="held-out"
    )
    assert searched.fit(*rows(0)).score(*rows(5)) > plain.fit(*rows(0)).score(*rows(5)) + 0.2


@given(seeds, st.integers(1, 20))
def test_a_rotation_is_orthogonal_and_in_blocks(seed, count):
    rng = np.random.default_rng(seed)
    rotation = draw_rotation(rng, rng.normal(size=(30, count)))
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(count), atol=1e-12)
    assert min(count, 3) <= np.count_nonzero(rotation, axis=1).max() <= 5


def test_a_forest_is_better_than_its_average_member():
    forest = Ensemble(RELM(15, rotated=True, random_state=0), 6).fit(*curved(0))
    members = [member.score(*curved(1)) for member in forest.members_]
    assert forest.score(*curved(1)) > np.mean(members) + 0.05
