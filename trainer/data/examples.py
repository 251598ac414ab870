"""The rows that a machine learns from: one per frame if blind, one per pair if relative."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import model_input, without_level
from trainer.data.dataset import Dataset
from trainer.data.pairs import pair_batches

MAX_TRAINING_PARTNERS = 16  # Per frame. More pairs of the same frames repeat what these say.
# How far, as a log, the estimates of one pair differ through noise and a pose alone.
AGREEMENT_FLOOR = 0.01


@dataclass(frozen=True, eq=False)
class Examples:
    features: Array
    targets: Array
    weights: Array
    groups: Array


def blind_examples(dataset: Dataset) -> Examples:
    features = model_input(dataset.estimates)
    return Examples(features, dataset.log_lights, np.ones(len(dataset)), dataset.groups)


def relative_examples(dataset: Dataset) -> Examples:
    batches = list(pair_batches(dataset.groups, MAX_TRAINING_PARTNERS))
    if not batches:
        raise InkwatchError(f"{dataset.folder}: no group to train on has two frames to pair")
    frames, goldens = np.concatenate(batches, axis=1)
    ratios = dataset.estimates[frames] - dataset.estimates[goldens]
    log_gains = dataset.log_lights[frames] - dataset.log_lights[goldens]
    return Examples(model_input(ratios), log_gains, _precision(ratios), dataset.groups[frames])


def _precision(ratios: Array) -> Array:
    """Weights with a mean of 1. A pair whose estimates disagree says less about its light."""
    disagreement = np.sqrt(without_level(ratios).var(axis=1).mean(axis=1))
    weights = (AGREEMENT_FLOOR + disagreement) ** -2
    normalised: Array = weights / weights.mean()
    return normalised
