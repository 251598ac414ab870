"""Choosing the settings that a recipe leaves open, by cross-validation within the training rows."""

from functools import cache

import numpy as np
from numpy.linalg import LinAlgError
from sklearn.base import clone

from trainer.data.examples import Examples
from trainer.learners.fitness import can_hold_out
from trainer.learners.relm import RELM

# Hundreds of pairs want a machine that is almost linear; thousands can afford whitening, which
# shows it the small differences between the estimates.
LADDERS = {
    "spread": (0.125, 0.25, 0.5, 1.0, 2.0, 3.5, 6.0),
    "C": (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0, 10_000.0),
    "context": (0.025, 0.05, 0.1, 0.2, 0.4, 0.8),
    "whitening": (0.0, 0.25, 0.5, 0.75, 1.0),
}
MIN_GAIN = 0.005  # Share of the error. A step that gains less is following noise.


def tune(machine: RELM, examples: Examples, start: dict[str, float]) -> dict[str, float]:
    """From `start`, step along each setting's ladder while the error on groups left out falls."""
    if not start or not can_hold_out(examples.groups):
        return start
    rows = examples.features.astype(np.float64), examples.targets, examples.weights, examples.groups

    @cache
    def error(**settings: float) -> float:
        try:
            return float(clone(machine).set_params(**settings).held_out_error(*rows))
        except LinAlgError:
            return np.inf

    best, before = start, None
    while best != before:
        before = best
        for name in start:
            ladder, rung = LADDERS[name], LADDERS[name].index(best[name])
            near = [best | {name: value} for value in ladder[max(0, rung - 1) : rung + 2]]
            step = min(near, key=lambda settings: error(**settings))
            if error(**step) < (1 - MIN_GAIN) * error(**best):
                best = step
    return best
