"""What the papers compare with. Baselines are measured here, and are not exported.

Each names the light of single pictures, so its relative answer is the ratio of two of them.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from edge.arrays import Array, Linear
from edge.light.grey_edge import FeatureGrid, grey_edge, usable_pixels
from edge.light.model import chromaticity, model_input
from trainer.graph import log_lights
from trainer.learners.fitness import INNER_FOLDS, can_hold_out

# Of r, g and intensity. A bin of 0.02 in r is some two degrees.
BINS_2D, BINS_3D = (50, 50), (25, 25, 15)
SVR_EPSILON = 0.002  # In r or g: about 0.2 degrees.
SVR_CS = (0.03, 0.3, 3.0)


@dataclass(frozen=True)
class Baseline:
    describe: Callable[[Linear], Any]  # A picture as one row.
    learner: Callable[[int, Array], Any] | None = None  # From a seed and the training groups.
    random: bool = False

    def rows(self, pictures: list[Linear]) -> Any:
        rows = [self.describe(picture) for picture in pictures]
        return sparse.vstack(rows, format="csr") if sparse.issparse(rows[0]) else np.vstack(rows)

    def estimate(self, rows: Any, lights: Array, groups: Array, held: Array, seed: int) -> Array:
        """The log lights of the held-out pictures. Without a learner, the rows are those."""
        if self.learner is None:
            return np.asarray(rows[held])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            learner = self.learner(seed, groups[~held])
            learner.fit(rows[~held], chromaticity(lights[~held])[:, :2])
        return log_lights(learner.predict(rows[held]))


def _statistic(order: Literal[0, 1], norm: int | Literal["inf"]) -> Baseline:
    grid = FeatureGrid(orders=(order,), norms=(norm,))
    return Baseline(lambda picture: grey_edge(picture, grid))


def _grey_edge_features(picture: Linear) -> Array:
    return model_input(grey_edge(picture, FeatureGrid()))


def _histogram(picture: Linear, bins: tuple[int, ...]) -> Any:
    """Which colours occur, however often."""
    pixels = picture[usable_pixels(picture)]
    intensity = pixels.sum(axis=1, keepdims=True)
    places = np.hstack([pixels[:, :2] / intensity, intensity / intensity.max()])[:, : len(bins)]
    counts, _ = np.histogramdd(places, bins, [(0, 1)] * len(bins))
    return sparse.csr_matrix(counts.reshape(1, -1) > 0, dtype=float)


def _svr(_seed: int, groups: Array) -> Any:
    svr = MultiOutputRegressor(SVR(epsilon=SVR_EPSILON))
    if not can_hold_out(groups):
        return svr
    folds = list(GroupKFold(INNER_FOLDS).split(groups, groups=groups))
    return GridSearchCV(svr, {"estimator__C": SVR_CS}, cv=folds, scoring="neg_mean_squared_error")


def _back_propagation(seed: int, _groups: Array) -> Any:
    network = make_pipeline(StandardScaler(), MLPRegressor(max_iter=500, random_state=seed))
    return TransformedTargetRegressor(network, transformer=StandardScaler())


BASELINES = {
    # The mean of the training lights. A method that does no better has learned nothing.
    "constant": Baseline(lambda _picture: np.zeros(1), lambda _seed, _groups: DummyRegressor()),
    "max-rgb": _statistic(0, "inf"),
    "grey-world": _statistic(0, 1),
    "shades-of-grey": _statistic(0, 6),
    "grey-edge": _statistic(1, 1),
    "svr-2d": Baseline(lambda picture: _histogram(picture, BINS_2D), _svr),
    "svr-3d": Baseline(lambda picture: _histogram(picture, BINS_3D), _svr),
    "bp": Baseline(_grey_edge_features, _back_propagation, random=True),
}
