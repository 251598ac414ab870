"""Estimating the light: Grey-Edge features, the ONNX model and the von Kries correction."""
