"""`make bench`: each speed target, measured side by side with what it is relative to."""
