"""A DATASET folder, reduced to what learning needs: each frame's estimates and its light."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.frames.files import read_frame
from edge.frames.frame import Encoding, FrameError, reduce
from edge.light.grey_edge import FeatureGrid, grey_edge
from edge.light.model import Kind, without_level
from trainer.data.labels import LABELS_FILE, Label, read_labels

DEFAULT_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Dataset:
    folder: Path
    grid: FeatureGrid
    estimates: Array  # Frames x grid.count x 3, as `grey_edge` gives them.
    log_lights: Array  # Frames x 3, summing to 0.
    groups: Array  # The place of each frame's group among all groups, sorted by name.
    folds: Array

    def __len__(self) -> int:
        return len(self.groups)

    def select(self, frames: Array) -> "Dataset":
        return replace(
            self,
            estimates=self.estimates[frames],
            log_lights=self.log_lights[frames],
            groups=self.groups[frames],
            folds=self.folds[frames],
        )

    def digest(self) -> str:
        """Tells data sets apart by their content, wherever they are kept."""
        return hashlib.sha256(self.estimates.tobytes() + self.log_lights.tobytes()).hexdigest()


def load_dataset(
    folder: Path, kind: Kind, encoding: Encoding, grid: FeatureGrid, show_progress: bool = False
) -> Dataset:
    """Read the frames one at a time. With no `group` column, each frame is a group of its own."""
    labels = read_labels(folder)
    _, groups = np.unique([label.group or label.file for label in labels], return_inverse=True)
    if kind == "relative" and np.bincount(groups).max() < 2:
        raise InkwatchError(
            f"{folder / LABELS_FILE}: --relative pairs frames of one design;"
            " give those the same name in a group column"
        )
    given_folds = np.array([label.fold for label in labels])
    folds = given_folds if labels[0].fold else groups % DEFAULT_FOLDS
    with tqdm(labels, "Reading", unit="frame", disable=not show_progress) as bar:
        estimates = np.array([_estimates(folder, label, encoding, grid) for label in bar])
    log_lights = without_level(np.log([label.light for label in labels]))
    return Dataset(folder, grid, estimates, log_lights, groups, folds)


def _estimates(folder: Path, label: Label, encoding: Encoding, grid: FeatureGrid) -> Array:
    try:
        return grey_edge(reduce(read_frame(folder / label.file, encoding), grid.long_side), grid)
    except FrameError as error:
        raise InkwatchError(f"{label.origin}: {error}") from error
