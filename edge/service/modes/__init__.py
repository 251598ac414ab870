"""The trigger modes: how each part comes by its frame."""
