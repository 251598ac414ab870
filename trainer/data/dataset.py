"""A DATASET folder, reduced to what learning needs: each frame's estimates and its light."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edge.arrays import Array, Linear
from edge.errors import InkwatchError
from edge.frames.frame import Encoding, FrameError
from edge.light.grey_edge import FeatureGrid
from edge.light.model import without_level
from trainer.data.labels import LABELS_FILE, Label, read_labels
from trainer.data.pictures import read_pictures, view_estimates
from trainer.recipes import Recipe

DEFAULT_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Dataset:
    folder: Path
    grid: FeatureGrid
    views: Array  # Frames x (1 + crops) x grid.count x 3, as `view_estimates` gives them.
    log_lights: Array  # Frames x 3, summing to 0.
    groups: Array  # The place of each frame's group among all groups, sorted by name.
    folds: Array

    @classmethod
    def of(
        cls, folder: Path, labels: list[Label], pictures: Iterable[Linear], recipe: Recipe
    ) -> "Dataset":
        """With no `group` column, each frame is a group of its own."""
        _, groups = np.unique([label.group or label.file for label in labels], return_inverse=True)
        if recipe.kind == "relative" and np.bincount(groups).max() < 2:
            raise InkwatchError(
                f"{folder / LABELS_FILE}: --relative pairs frames of one design;"
                " give those the same name in a group column"
            )
        given_folds = np.array([label.fold for label in labels])
        folds = given_folds if labels[0].fold else groups % DEFAULT_FOLDS
        grid, views = recipe.grid, []
        for label, picture in zip(labels, pictures, strict=True):
            try:
                views.append(view_estimates(picture, grid, recipe.crops))
            except FrameError as error:
                raise InkwatchError(f"{label.origin}: {error}") from error
        log_lights = without_level(np.log([label.light for label in labels]))
        return cls(folder, grid, np.array(views), log_lights, groups, folds)

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def estimates(self) -> Array:
        """Those of the whole frames."""
        return self.views[:, 0]

    def select(self, frames: Array) -> "Dataset":
        return replace(
            self,
            views=self.views[frames],
            log_lights=self.log_lights[frames],
            groups=self.groups[frames],
            folds=self.folds[frames],
        )

    def digest(self) -> str:
        """Tells data sets apart by their content, wherever they are kept."""
        return hashlib.sha256(self.estimates.tobytes() + self.log_lights.tobytes()).hexdigest()

    def fingerprints(self) -> Array:
        """The same for each frame's picture, in 64 bits."""
        digests = (hashlib.sha256(frame.tobytes()).digest()[:8] for frame in self.estimates)
        return np.frombuffer(b"".join(digests), "<u8")


def load_dataset(
    folder: Path, recipe: Recipe, encoding: Encoding, show_progress: bool = False
) -> Dataset:
    """Only one frame is in memory at a time."""
    labels = read_labels(folder)
    pictures = read_pictures(folder, labels, encoding, recipe.grid.long_side, show_progress)
    return Dataset.of(folder, labels, pictures, recipe)
