"""A fitted ensemble as an ONNX file, with a card as metadata, checked in onnxruntime."""

import numpy as np
from onnx import TensorProto, helper
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import MAX_MODEL_BYTES, METADATA_KEY, LightModel, ModelCard, without_level
from trainer.graph import converter, log_lights, set_shape
from trainer.learners.ensemble import Ensemble
from trainer.memory import MEMORY_KEY, Memory

# Fixed, so that a newer onnx on the workstation writes nothing that an older box refuses.
OPSET = 17
IR_VERSION = 8
MAX_DRIFT = 5e-4  # In the log of a channel: 0.05%, or some 0.03 degrees.
MAX_CHECKED_ROWS = 2000


def export(
    ensemble: Ensemble, card: ModelCard, features: Array, memory: Memory | None = None
) -> bytes:
    """The file's content, once onnxruntime has agreed with the ensemble on these features.

    The graph computes in float32 if that is exact enough. ELM's huge output weights need float64.
    """
    features = features[:: -(-len(features) // MAX_CHECKED_ROWS)].astype(np.float32)
    wanted = without_level(log_lights(ensemble.predict(features)))
    metadata = {METADATA_KEY: card.model_dump_json()}
    if memory:
        metadata[MEMORY_KEY] = memory.dump()
    for precision in (TensorProto.FLOAT, TensorProto.DOUBLE):
        content = _serialise(ensemble, features.shape[1], precision, metadata)
        exported = LightModel(content, "the exported model", card.kind).predict(features)
        drift = np.abs(exported - wanted).max()
        if drift <= MAX_DRIFT:
            return content
    raise InkwatchError(
        f"the fit is too ill-conditioned: the exported model is off by {drift:.2g}, and the limit"
        f" is {MAX_DRIFT:g}; fit with a smaller C, fewer nodes or more varied frames"
    )


def _serialise(ensemble: Ensemble, width: int, precision: int, metadata: dict[str, str]) -> bytes:
    model = convert_sklearn(
        ensemble,
        name="inkwatch",
        initial_types=[("features", FloatTensorType([None, width]))],
        final_types=[("log_light", FloatTensorType([None, 3]))],
        target_opset=OPSET,
        custom_conversion_functions={Ensemble: converter(precision)},
        custom_shape_calculators={Ensemble: set_shape},
    )
    model.ir_version = IR_VERSION
    # skl2onnx declares the oldest opset that would do, which varies with the graph.
    del model.opset_import[:]
    model.opset_import.append(helper.make_opsetid("", OPSET))
    size = model.ByteSize() + sum(map(len, metadata.values()))
    if size > MAX_MODEL_BYTES:
        raise InkwatchError(
            f"the model would take {size / 1e6:.0f} MB, and the box reads at most"
            f" {MAX_MODEL_BYTES / 1e6:g}; fit with fewer --nodes or --members"
        )
    helper.set_model_props(model, metadata)
    content: bytes = model.SerializeToString(deterministic=True)
    return content
