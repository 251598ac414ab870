"""Colour spaces and colour differences, as pure functions on arrays."""
