"""The regularised extreme learning machine (RELM), with or without a search for its weights."""

from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from edge.arrays import Array
from trainer.learners.hidden import HiddenLayer
from trainer.learners.scaling import Scaling
from trainer.optimisers.search import Objective, Search

# The search fits thousands of times, so it sees a sample of a large data set. Beta sees it all.
MAX_SEARCH_ROWS = 3000


class RELM(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Scaling, a hidden layer H, and beta = (H'H + I/C)^-1 H'T. There is no intercept.

    W and b lie from -1 to 1. They are random, or what `search` finds to give the least RMSE on
    the training rows. `spread` and `whitening` are those of `Scaling`. An `odd` machine has
    f(-x) = -f(x), and so f(0) = 0. The defaults of `nodes` and `C` are those of Li et al. (2024).
    """

    def __init__(
        self,
        nodes: int = 100,
        C: float = 125.0,
        spread: float = 1.0,
        whitening: float = 0.0,
        odd: bool = False,
        search: Search | None = None,
        random_state: int | None = None,
    ) -> None:
        self.nodes = nodes
        self.C = C
        self.spread = spread
        self.whitening = whitening
        self.odd = odd
        self.search = search
        self.random_state = random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        if self.nodes < 1 or not self.C > 0:
            raise ValueError(f"nodes and C must be positive, not {self.nodes} and {self.C}")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.scaling_ = Scaling.fit(X, weights, self.spread, self.whitening, centred=not self.odd)
        scaled = self.scaling_.apply(X)
        roots = np.sqrt(weights)[:, None]
        targets = y.reshape(len(y), -1) * roots
        objective = self._objective(scaled, targets, roots, rng)
        self.curve_ = self.search.run(objective, rng) if self.search else []
        position = objective.best if self.search else objective.draw(rng, 1)[0]
        self.hidden_ = HiddenLayer.at(position, self.nodes, self.odd)
        beta = solve_ridge(self.hidden_.apply(scaled) * roots, targets, self.C)
        self.beta_ = beta.reshape(self.nodes, *y.shape[1:])
        return self

    def hidden_outputs(self, X: Array) -> Array:
        """H: one row for each row of X, one column for each node."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.hidden_.apply(self.scaling_.apply(X))

    def predict(self, X: Array) -> Array:
        predicted: Array = self.hidden_outputs(X) @ self.beta_
        return predicted

    def _objective(
        self, scaled: Array, targets: Array, roots: Array, rng: np.random.Generator
    ) -> Objective:
        """The RMSE of the machine that each W and b give. Targets come weighted by `roots`."""
        C = self.C
        if len(scaled) > MAX_SEARCH_ROWS:
            C *= len(scaled) / MAX_SEARCH_ROWS  # Keeps the penalty's weight against the data.
            rows = rng.choice(len(scaled), MAX_SEARCH_ROWS, replace=False)
            scaled, targets, roots = scaled[rows], targets[rows], roots[rows]
        scaled = scaled.astype(np.float32)
        total_weight = np.square(roots).sum()

        def rmse(position: Array) -> float:
            layer = HiddenLayer.at(position.astype(np.float32), self.nodes, self.odd)
            # H'H needs float64: in float32 its rounding outgrows I/C at a few thousand rows.
            hidden = layer.apply(scaled) * roots
            residuals = hidden @ solve_ridge(hidden, targets, C) - targets
            return float(np.sqrt(np.vdot(residuals, residuals) / total_weight))

        bound = np.ones((scaled.shape[1] + 1) * self.nodes)
        return Objective(rmse, -bound, bound)


def solve_ridge(hidden: Array, targets: Array, C: float) -> Array:
    gram = hidden.T @ hidden
    gram.flat[:: len(gram) + 1] += 1 / C
    factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    beta: Array = cho_solve(factor, hidden.T @ targets, check_finite=False)
    return beta
