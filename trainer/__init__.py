"""The workstation side: data sets, the simulator, learners and ONNX export."""
