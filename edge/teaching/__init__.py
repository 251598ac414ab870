"""Teaching a job from goldens."""
