"""The rows that a machine learns from: one per frame if blind, one per pair if relative."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import model_input, without_level
from trainer.data.dataset import Dataset
from trainer.data.pairs import pair_batches

MAX_TRAINING_PARTNERS = 16  # Per frame. More pairs of the same frames repeat what these say.
# In the log of a channel against the mean of all three. From D65 to A in sRGB, blue moves 1.1.
MAX_PURE_GAIN = 1.2
PURE_GAIN_ROWS = 200
# How far, as a log, the estimates of one pair differ through noise and a pose alone.
AGREEMENT_FLOOR = 0.01
NO_GROUP = -1


@dataclass(frozen=True, eq=False)
class Examples:
    features: Array
    targets: Array
    weights: Array
    groups: Array  # NO_GROUP for rows that come from no frame.


def blind_examples(dataset: Dataset) -> Examples:
    features = model_input(dataset.estimates)
    return Examples(features, dataset.log_lights, np.ones(len(dataset)), dataset.groups)


def relative_examples(dataset: Dataset, rng: np.random.Generator) -> Examples:
    """Pairs within groups, and the pairs that any picture makes with itself times some gains."""
    batches = list(pair_batches(dataset.groups, MAX_TRAINING_PARTNERS))
    if not batches:
        raise InkwatchError(f"{dataset.folder}: no group to train on has two frames to pair")
    frames, goldens = np.concatenate(batches, axis=1)
    gains = without_level(rng.uniform(-MAX_PURE_GAIN, MAX_PURE_GAIN, (PURE_GAIN_ROWS, 3)))
    gains *= rng.random((PURE_GAIN_ROWS, 1))
    ratios = np.concatenate(
        [
            dataset.estimates[frames] - dataset.estimates[goldens],
            np.repeat(gains[:, None], dataset.grid.count, axis=1),
        ]
    )
    return Examples(
        model_input(ratios),
        np.concatenate([dataset.log_lights[frames] - dataset.log_lights[goldens], gains]),
        _precision(ratios),
        np.concatenate([dataset.groups[frames], np.full(PURE_GAIN_ROWS, NO_GROUP)]),
    )


def _precision(ratios: Array) -> Array:
    """Weights with a mean of 1. A pair whose estimates disagree says less about its light."""
    disagreement = np.sqrt(without_level(ratios).var(axis=1).mean(axis=1))
    weights = 1 / (AGREEMENT_FLOOR + disagreement)
    normalised: Array = weights / weights.mean()
    return normalised
