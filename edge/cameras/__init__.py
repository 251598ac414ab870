"""Cameras: one small protocol, and a module for each source of frames."""
