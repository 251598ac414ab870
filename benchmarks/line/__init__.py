"""Benchmarks that run the real service on a pseudo-terminal, with a master that is not ours."""
