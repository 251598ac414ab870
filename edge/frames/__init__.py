"""Frames: the one pixel type, its reduction to linear RGB, and image files."""
