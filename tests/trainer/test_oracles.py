"""The learner against other people's, given the same hidden weights."""

import hpelm
import numpy as np
import pytest
from pyoselm import OSELMRegressor
from pyoselm.layer import MLPRandomLayer
from sklearn.kernel_ridge import KernelRidge

from trainer.learners import network
from trainer.learners.relm import RELM

FEATURES, NODES = 6, 15


@pytest.fixture(params=range(3))
def rows(request):
    rng = np.random.default_rng(request.param)
    X = rng.normal(size=(300, FEATURES))
    return X, np.sin(X[:, :2]) * X[:, 2:4] + rng.normal(0, 0.1, (300, 2))


@pytest.mark.parametrize("node", ["sigmoid", "rbf"])
@pytest.mark.parametrize("C", [np.inf, 125.0])
def test_elm_and_relm_agree_with_hpelm(rows, node, C, monkeypatch):
    monkeypatch.setattr(network, "BLOCK_ROWS", 64)
    X, y = rows
    machine = RELM(NODES, C, node=node, spread=None, random_state=0).fit(X, y)
    layer = machine.network_.front.layer
    peer = hpelm.ELM(FEATURES, 2, norm=1 / C, accelerator="basic")
    if node == "sigmoid":  # hpelm's sigmoid is 1 / (1 + e^x).
        peer.add_neurons(NODES, "sigm", -layer.weights, -layer.biases)
    else:  # And it divides by its radial bias.
        peer.add_neurons(NODES, "rbf_l2", layer.weights, FEATURES / layer.biases)
    peer.train(X, y, "r")
    np.testing.assert_allclose(machine.predict(X + 0.1), peer.predict(X + 0.1), atol=1e-6)


def test_oselm_agrees_with_pyoselm_block_by_block(rows):
    X, y = rows
    machine = RELM(NODES, 1e12, spread=None, random_state=0).partial_fit(X[:100], y[:100])
    layer = machine.network_.front.layer
    peer = OSELMRegressor(n_hidden=NODES, use_woodbury=True)
    same = MLPRandomLayer(
        NODES, activation_func="sigmoid", weights=layer.weights, biases=layer.biases
    )
    peer._create_random_layer = lambda: same  # It has no public way to take weights.
    peer.fit(X[:100], y[:100])
    for start in range(100, 300, 25):
        block = slice(start, start + 25)
        machine.partial_fit(X[block], y[block])
        peer.partial_fit(X[block], y[block])
        np.testing.assert_allclose(machine.predict(X), peer.predict(X), atol=1e-6)


def test_kelm_is_kernel_ridge_regression(rows):
    X, y = rows
    weights = 1 + np.abs(X[:, 0])
    machine = RELM(C=30, kernel=True, spread=None, random_state=0).fit(X, y, weights)
    peer = KernelRidge(alpha=1 / 30, kernel="rbf", gamma=1 / FEATURES).fit(X, y, weights)
    np.testing.assert_allclose(machine.predict(X + 0.1), peer.predict(X + 0.1), atol=1e-8)
