"""Choosing a machine's scaling by cross-validation within its training rows."""

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from trainer.data.examples import Examples
from trainer.learners.relm import RELM

# Gentlest first. Hundreds of frames want a machine that is almost linear; thousands can afford
# whitening, which shows it the small differences between the estimates.
SCALINGS = ParameterGrid({"whitening": [0.0, 0.5, 1.0], "spread": [0.125, 0.25, 0.5, 1.0]})
TUNING_FOLDS = 4


def choose_scaling(machine: RELM, examples: Examples) -> dict[str, float]:
    """The parameters with the least error on groups left out, tried without the search."""
    names, groups = np.unique(examples.groups, return_inverse=True)
    if len(names) < TUNING_FOLDS:
        return dict(SCALINGS[0])
    features, targets, weights = examples.features, examples.targets, examples.weights

    def squared_error(scaling: dict[str, float]) -> float:
        candidate = clone(machine).set_params(search=None, **scaling)
        total = 0.0
        for fold in range(TUNING_FOLDS):
            held = groups % TUNING_FOLDS == fold
            candidate.fit(features[~held], targets[~held], weights[~held])
            misses = candidate.predict(features[held]) - targets[held]
            total += weights[held] @ np.square(misses).sum(axis=1)
        return total

    return dict(min(SCALINGS, key=squared_error))
