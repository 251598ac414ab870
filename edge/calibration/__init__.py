"""Calibrating a camera from shots of a ColorChecker."""
