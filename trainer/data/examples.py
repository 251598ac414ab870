"""The rows that a machine learns from: one per frame if blind, one per pair if relative.

Augmentation adds rows of crops, and the same rows again under another light: a random drift away,
and part of the way to another frame's. Without that, a model snaps to the few lamps it has seen.
"""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import chromaticity, model_input, without_level
from trainer.data.dataset import Dataset
from trainer.data.pairs import all_pairs
from trainer.recipes import Recipe

MAX_TRAINING_PARTNERS = 16  # Per frame. More pairs of the same frames repeat what these say.
MAX_VALUES = 300_000_000  # Rows times features: 2.4 GB in float64.
# How far, as a log, the estimates of one pair differ through noise and a pose alone.
AGREEMENT_FLOOR = 0.01
DRIFT_DRAWS = 1024  # Random gains to choose from: enough that few rows of a data set share one.
WHOLE_WEIGHT = 3.0  # Of a whole frame, against a crop's. Models are asked about whole frames.


@dataclass(frozen=True, eq=False)
class Examples:
    features: Array
    targets: Array
    weights: Array
    groups: Array
    frames: Array  # For each row, its frame and any golden, as places in the data set.


def make_examples(dataset: Dataset, recipe: Recipe) -> Examples:
    """A frame or pair has a weight of 1, which it shares with the rows that are made from it."""
    frames = np.arange(len(dataset))[:, None]
    if recipe.kind == "relative":
        frames = all_pairs(dataset.groups, MAX_TRAINING_PARTNERS)
        if not len(frames):
            raise InkwatchError(f"{dataset.folder}: no group to train on has two frames to pair")
    views = dataset.views.shape[1]
    copies = views * (2 if recipe.relight or recipe.drift else 1)
    if copies * frames.size * 2 * dataset.grid.count > MAX_VALUES:
        raise InkwatchError(
            f"{dataset.folder}: {copies * len(frames)} rows of features pass the limit of"
            f" {MAX_VALUES // 10**6} million values; use fewer --crops, or --preset lean"
        )
    rng = np.random.default_rng(recipe.seed)
    weights = _precision(dataset, frames) if recipe.weigh_pairs else np.ones(len(frames))
    drifts = without_level(rng.normal(size=(DRIFT_DRAWS, 3)))
    # A row's drift depends on its own frames alone, so an update makes the rows that a batch would.
    draws = (dataset.fingerprints() % DRIFT_DRAWS).astype(int)[frames].sum(axis=1)
    blocks = []
    for copy in range(copies):
        estimates, *golden = dataset.views[:, copy % views][frames.T]
        lights = dataset.log_lights[frames[:, 0]]
        if copy >= views:
            shift = recipe.drift * drifts[(draws + copy) % DRIFT_DRAWS]
            if recipe.relight:
                other = dataset.log_lights[rng.integers(len(dataset), size=len(frames))]
                shift += (other - lights) * rng.random((len(frames), 1))
            estimates, lights = estimates + shift[:, None], lights + shift
        targets = lights - dataset.log_lights[frames[:, 1:]].sum(axis=1)
        features = model_input(estimates, golden[0] if golden else 0.0, recipe.inputs)
        blocks.append(
            (features, chromaticity(targets)[:, :2] if recipe.chromaticities else targets)
        )
    shares = np.where(np.arange(copies) % views, 1, WHOLE_WEIGHT)
    features, targets = map(np.concatenate, zip(*blocks, strict=True))
    frames = np.tile(frames, (copies, 1))
    weights = np.outer(shares / shares.sum(), weights).ravel()
    return Examples(features, targets, weights, dataset.groups[frames[:, 0]], frames)


def emphasis_for(examples: Examples, recipe: Recipe) -> Array | None:
    """A factor per feature, which is larger the closer its estimate follows the true light."""
    if not recipe.emphasis:
        return None
    truth = model_input(examples.targets[:, None])
    estimates = examples.features.reshape(len(truth), -1, 2)
    scatter = np.sqrt((estimates - truth[:, None]).var(axis=0).sum(axis=1) + AGREEMENT_FLOOR**2)
    factors: Array = np.repeat((scatter.min() / scatter.astype(np.float64)) ** recipe.emphasis, 2)
    return factors


def _precision(dataset: Dataset, pairs: Array) -> Array:
    """Weights with a mean of 1. A pair whose estimates disagree says less about its light."""
    ratios = dataset.estimates[pairs[:, 0]] - dataset.estimates[pairs[:, 1]]
    disagreement = np.sqrt(without_level(ratios).var(axis=1).mean(axis=1))
    weights = (AGREEMENT_FLOOR + disagreement) ** -2
    normalised: Array = weights / weights.mean()
    return normalised
