"""An ensemble's ONNX nodes, as a converter for skl2onnx."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto
from skl2onnx.common.data_types import FloatTensorType

from edge.arrays import Array
from trainer.learners.hidden import HiddenLayer
from trainer.learners.network import Network

# Far from its training rows a machine may answer anything. No channel is e^5 = 148 times the mean.
MAX_LOG = 5.0
_RG_TO_RGB, _ALL_BLUE = np.array([[1.0, 0, -1], [0, 1, -1]]), np.array([0.0, 0, 1])


def log_lights(answers: Array) -> Array:
    """What the graph makes of the machines' answers, which are three logarithms, or r and g."""
    if answers.shape[1] == 2:
        answers = np.log(np.maximum(answers @ _RG_TO_RGB + _ALL_BLUE, np.exp(-MAX_LOG)))
    return answers.clip(-MAX_LOG, MAX_LOG)


def set_shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, 3])


def converter(precision: int) -> Callable[[Any, Any, Any], None]:
    def convert(scope: Any, operator: Any, container: Any) -> None:
        graph = _Graph(scope, container, precision)
        networks = [member.network_ for member in operator.raw_operator.members_]
        features = graph.node("Cast", operator.inputs[0].full_name, to=precision)
        answers = graph.node(
            "Sum", *(graph.share(each, features, len(networks)) for each in networks)
        )
        if networks[0].beta.shape[1] == 2:
            rgb = graph.node("Add", graph.node("MatMul", answers, _RG_TO_RGB), _ALL_BLUE)
            answers = graph.node("Log", graph.node("Max", rgb, np.exp([-MAX_LOG])))
        bounded = graph.node("Clip", answers, np.array(-MAX_LOG), np.array(MAX_LOG))
        container.add_node("Cast", bounded, operator.outputs[0].full_name, to=TensorProto.FLOAT)

    return convert


class _Graph:
    def __init__(self, scope: Any, container: Any, precision: int) -> None:
        self._scope, self._container, self._precision = scope, container, precision

    def constant(self, values: Array, name: str = "constant") -> str:
        unique: str = self._scope.get_unique_variable_name(name)
        self._container.add_initializer(
            unique, self._precision, values.shape, values.ravel().tolist()
        )
        return unique

    def node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output: str = self._scope.get_unique_variable_name(kind.lower())
        name = self._scope.get_unique_operator_name(kind)
        self._container.add_node(kind, names, output, name=name, **attributes)
        return output

    def share(self, network: Network, features: str, members: int) -> str:
        """One member's part of the mean."""
        front = network.front
        centre = self.constant(front.scaling.centre, "centre")
        matrix = self.constant(front.scaling.matrix, "scaling")
        layer = self._layer(front.layer)

        def answer(rows: str) -> str:
            return layer(self.node("MatMul", self.node("Sub", rows, centre), matrix))

        hidden = answer(features)
        if front.mirror is not None:
            hidden = self.node("Sub", hidden, answer(self.node("Mul", features, front.mirror)))
        return self.node("MatMul", hidden, self.constant(network.beta / members, "beta"))

    def _layer(self, layer: HiddenLayer) -> Callable[[str], str]:
        if layer.node == "sigmoid":
            W, b = self.constant(layer.weights, "W"), self.constant(layer.biases, "b")
            return lambda rows: self.node(
                "Sigmoid", self.node("Add", self.node("MatMul", rows, W), b)
            )
        A, c, k = map(self.constant, layer.radial_terms())

        def radial(rows: str) -> str:
            squares = self.node("ReduceSumSquare", rows, axes=[1], op_version=13)
            linear = self.node("Add", self.node("MatMul", rows, A), c)
            return self.node("Exp", self.node("Add", linear, self.node("Mul", squares, k)))

        return radial
