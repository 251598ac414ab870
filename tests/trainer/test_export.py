import numpy as np
import onnx
import pytest

from edge.errors import InkwatchError
from edge.light.grey_edge import FeatureGrid
from edge.light.model import LightModel, ModelCard, without_level
from trainer.export import export
from trainer.learners.ensemble import Ensemble
from trainer.learners.relm import RELM

GRID = FeatureGrid(scales=(1,), orders=(0, 1), norms=(1, 2))
CARD = ModelCard(kind="relative", grid=GRID, provenance={"note": "test"})


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 2 * GRID.count)).astype(np.float32)
    return features, without_level(features[:, :3] + rng.normal(0, 0.3, (200, 3)))


@pytest.mark.parametrize("node", ["sigmoid", "rbf"])
@pytest.mark.parametrize("odd", [False, True])
@pytest.mark.parametrize("constant", [slice(0), slice(4, 5), slice(None)], ids=str)
def test_the_file_answers_as_the_machine_does_even_with_constant_features(
    rows, node, odd, constant
):
    X, y = rows
    X[:, constant] = 0.3
    machine = Ensemble(RELM(node=node, whitening=1, odd=odd, random_state=0), 2).fit(X, y)
    model = LightModel(export(machine, CARD, X), "test", "relative")
    unseen = X + np.float32(0.01)
    np.testing.assert_allclose(model.predict(unseen), machine.predict(unseen), atol=1e-4)
    assert model.card == CARD


def test_a_fit_that_float32_would_spoil_is_exported_in_float64(rows):
    X, y = rows
    machine = Ensemble(RELM(C=1e9, spread=0.1, odd=True, random_state=0)).fit(X, y)
    content = export(machine, CARD, X)
    types = {tensor.data_type for tensor in onnx.load_from_string(content).graph.initializer}
    assert types == {onnx.TensorProto.DOUBLE}
    found = LightModel(content, "test", "relative").predict(X)
    np.testing.assert_allclose(found, machine.predict(X), atol=1e-5)


def test_a_fit_that_even_float64_spoils_is_refused(rows):
    X, y = rows
    machine = Ensemble(RELM(odd=True, random_state=0)).fit(X, y)
    network = machine.members_[0].network_
    # Two nodes that are the same but for rounding, with huge weights that cancel.
    network.front.layer.weights[:, 1] = network.front.layer.weights[:, 0] * (1 + 1e-15)
    network.front.layer.biases[1] = network.front.layer.biases[0]
    network.beta[:2, 0] = 1e15, -1e15
    with pytest.raises(InkwatchError, match="ill-conditioned"):
        export(machine, CARD, X)


def test_the_file_is_valid_and_has_fixed_versions(rows):
    graph = onnx.load_from_string(export(Ensemble(RELM()).fit(*rows), CARD, rows[0]))
    onnx.checker.check_model(graph, full_check=True)
    assert graph.ir_version == 8
    assert [(opset.domain, opset.version) for opset in graph.opset_import] == [("", 17)]


def test_nothing_goes_round_beta(rows):
    graph = onnx.load_from_string(export(Ensemble(RELM(odd=True)).fit(*rows), CARD, rows[0]))
    (beta,) = (tensor for tensor in graph.graph.initializer if tensor.name == "beta")
    beta.CopyFrom(onnx.numpy_helper.from_array(np.zeros(beta.dims, np.float32), "beta"))
    assert not LightModel(graph.SerializeToString(), "test", "relative").predict(rows[0]).any()
