"""The shipped ONNX models. README.md here says how the trainer rebuilds them."""
