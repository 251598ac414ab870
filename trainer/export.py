"""A fitted machine as an ONNX file: scaling, hidden layer and beta, with a card as metadata."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import METADATA_KEY, LightModel, ModelCard, without_level
from trainer.learners.relm import RELM

# Fixed, so that a newer onnx on the workstation writes nothing that an older box refuses.
OPSET = 17
IR_VERSION = 8
MAX_DRIFT = 5e-4  # In the log of a channel: 0.05%, or some 0.03 degrees.


def export(machine: RELM, card: ModelCard, features: Array) -> bytes:
    """The file's content, once onnxruntime has agreed with the machine on these features."""
    model = convert_sklearn(
        machine,
        name=f"inkwatch {card.kind}",
        initial_types=[("features", FloatTensorType([None, machine.n_features_in_]))],
        final_types=[("log_light", FloatTensorType([None, 3]))],
        target_opset=OPSET,
        custom_conversion_functions={RELM: _convert},
        custom_shape_calculators={RELM: _set_shape},
    )
    model.ir_version = IR_VERSION
    # skl2onnx declares the oldest opset that would do, which varies with the graph.
    del model.opset_import[:]
    model.opset_import.append(helper.make_opsetid("", OPSET))
    helper.set_model_props(model, {METADATA_KEY: card.model_dump_json()})
    content: bytes = model.SerializeToString(deterministic=True)
    _check_parity(machine, LightModel(content, "the exported model", card.kind), features)
    return content


def _check_parity(machine: RELM, model: LightModel, features: Array) -> None:
    exported = model.predict(features.astype(np.float32))
    drift = np.abs(exported - without_level(machine.predict(features))).max()
    if not drift <= MAX_DRIFT:
        raise InkwatchError(
            f"the fit is too ill-conditioned for float32: the exported model is off by {drift:.2g},"
            f" and the limit is {MAX_DRIFT:g}; fit with a smaller C or more varied frames"
        )


def _set_shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, 3])


def _convert(scope: Any, operator: Any, container: Any) -> None:
    machine: RELM = operator.raw_operator

    def constant(name: str, values: Array) -> str:
        container.add_initializer(name, TensorProto.FLOAT, values.shape, values.ravel().tolist())
        return name

    def node(kind: str, inputs: list[str], output: str) -> str:
        container.add_node(kind, inputs, output, name=scope.get_unique_operator_name(kind))
        return output

    features = operator.inputs[0].full_name
    centred = node("Sub", [features, constant("centre", machine.scaling_.centre)], "centred")
    scaled = node("MatMul", [centred, constant("scaling", machine.scaling_.matrix)], "scaled")
    drive = node("MatMul", [scaled, constant("W", machine.hidden_.weights)], "drive")
    biases = constant("b", machine.hidden_.biases)
    hidden = node("Sigmoid", [node("Add", [biases, drive], "biased")], "hidden")
    if machine.hidden_.odd:
        mirror = node("Sigmoid", [node("Sub", [biases, drive], "mirror_biased")], "mirror")
        hidden = node("Sub", [hidden, mirror], "odd_hidden")
    node("MatMul", [hidden, constant("beta", machine.beta_)], operator.outputs[0].full_name)
