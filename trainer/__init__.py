"""The workstation side: data sets, the simulator, learners and ONNX export."""

# skl2onnx may import onnxruntime, and edge turns its telemetry off first.
import edge  # noqa: F401
