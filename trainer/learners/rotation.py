"""The rotation of a rotation forest's member (Rodriguez, Kuncheva and Alonso, 2006)."""

import numpy as np

from edge.arrays import Array

SUBSET_SIZE = 3  # Features; the choice of Rodriguez et al.
BOOTSTRAP_SHARE = 0.75


def draw_rotation(rng: np.random.Generator, features: Array) -> Array:
    """An orthogonal matrix: for each random subset of features, a bootstrap sample's PCA axes."""
    rows, count = features.shape
    rotation = np.zeros((count, count))
    for subset in np.array_split(rng.permutation(count), max(1, count // SUBSET_SIZE)):
        sample = features[np.ix_(rng.integers(rows, size=round(BOOTSTRAP_SHARE * rows)), subset)]
        offsets = sample - sample.mean(axis=0)
        rotation[np.ix_(subset, subset)] = np.linalg.eigh(offsets.T @ offsets)[1]
    return rotation
