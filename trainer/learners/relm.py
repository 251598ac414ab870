"""The one learner: an extreme learning machine, plain, regularised, kernel or online."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from edge.arrays import Array
from trainer.learners.fitness import Trial, kernel_layer
from trainer.learners.hidden import HiddenLayer, Node
from trainer.learners.network import Front, Network, layer_inputs
from trainer.learners.rotation import draw_rotation
from trainer.learners.scaling import Scaling
from trainer.learners.solvers import Sums, solve_penalised, solve_unpenalised
from trainer.learners.spaces import gain_objective, gains_at, weight_bounds
from trainer.optimisers.search import Curve, Objective, Search

Space = Literal["weights", "gains"]
Fitness = Literal["training", "held-out"]

# The search fits thousands of times, so it sees a sample of a large data set. Beta sees it all.
MAX_SEARCH_ROWS = 3000
MAX_KERNEL_ROWS = 1500  # A kernel machine has a node per row, and its cost is their cube.
ROBUST_ROUNDS = 2  # Of reweighting, which takes least squares towards least distances.
# Radial nodes divide by the count of features. With this, one spread suits them and sigmoid nodes.
RADIAL_SCALE = 1 / 9


class RELM(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Scaling, a hidden layer H, and beta = (H'H + I/C)^-1 H'T. There is no intercept.

    An infinite `C` gives ELM, `kernel` gives KELM, and `partial_fit` gives OSELM. The defaults of
    `nodes` and `C` are those of Li et al. (2024).

    - W lies from -1 to 1 and b within `biases`. They are random, unless `search` looks for them or
      for a gain per feature, as `space` says. It judges by the `fitness` of the fitted machine.
    - `spread` and `whitening` are those of `Scaling`, which sees the features times `emphasis`.
      With no `spread`, features are taken as they are.
    - An `odd` machine has f(-x) = -f(x), and so f(0) = 0. Given a `context`, that holds for the
      first half of the features, and the second half is scaled apart, to that spread.
    - `robust` counts rows for less the worse they fit. `rotated` is for a rotation forest.
    """

    def __init__(
        self,
        nodes: int = 100,
        C: float = 125.0,
        *,
        node: Node = "sigmoid",
        kernel: bool = False,
        biases: tuple[float, float] = (-1.0, 1.0),
        spread: float | None = 1.0,
        whitening: float = 0.0,
        emphasis: Array | None = None,
        odd: bool = False,
        context: float = 0.0,
        robust: bool = False,
        rotated: bool = False,
        search: Search | None = None,
        space: Space = "weights",
        fitness: Fitness = "training",
        random_state: int | None = None,
    ) -> None:
        self.nodes = nodes
        self.C = C
        self.node = node
        self.kernel = kernel
        self.biases = biases
        self.spread = spread
        self.whitening = whitening
        self.emphasis = emphasis
        self.odd = odd
        self.context = context
        self.robust = robust
        self.rotated = rotated
        self.search = search
        self.space = space
        self.fitness = fitness
        self.random_state = random_state

    def fit(
        self, X: Array, y: Array, sample_weight: Array | None = None, groups: Array | None = None
    ) -> Self:
        """A held-out fitness keeps rows of one group together."""
        X, y, weights = self._checked(X, y, sample_weight, reset=True)
        targets = y.reshape(len(y), -1)
        rng = self._generator()
        scaling = self._scaling(X, weights, rng)
        self.curve_: Curve = []
        if self.kernel:
            rows = self._sample(weights, rng)
            X, targets, weights = X[rows], targets[rows], weights[rows]
            front = Front(scaling, kernel_layer(scaling.apply(X)), self._mirror(X))
        elif self.search:
            groups = np.arange(len(X)) if groups is None else groups
            held_out = groups if self.fitness == "held-out" else None
            trial = self._trial(scaling, X, targets, weights, held_out, rng)
            front = Front(*self._search(self.search, scaling, trial, rng), self._mirror(X))
        else:
            front = Front(scaling, self._draw_layer(X.shape[1], rng), self._mirror(X))
        beta = self._solve(front, X, targets, weights)
        for _ in range(ROBUST_ROUNDS * self.robust):
            misses = np.linalg.norm(Network(front, beta).predict(X) - targets, axis=1)
            trust = weights / np.maximum(misses, np.median(misses) / 2 + np.finfo(float).eps)
            beta = self._solve(front, X, targets, trust * (weights.sum() / trust.sum()))
        self.network_ = Network(front, beta.reshape(-1, *y.shape[1:]))
        return self

    def partial_fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        """Learn from more rows. The first call fixes the scaling and the hidden layer."""
        if self.kernel or self.robust or np.inf == self.C:
            raise ValueError("a kernel, robust or unpenalised machine needs all its rows at once")
        if not hasattr(self, "network_"):
            return self.fit(X, y, sample_weight)
        X, y, weights = self._checked(X, y, sample_weight, reset=False)
        front = self.network_.front
        sums = self.sums_ + Sums.of(front.blocks(X, y.reshape(len(y), -1), weights))
        self.resume(front, sums)
        self.network_ = replace(self.network_, beta=self.network_.beta.reshape(-1, *y.shape[1:]))
        return self

    def resume(self, front: Front, sums: Sums) -> Self:
        """Become the machine that had this front and had seen rows with these sums."""
        self.n_features_in_ = len(front.scaling.centre)
        self.sums_, self.network_ = sums, Network(front, sums.solve(self.C))
        return self

    def predict(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.network_.predict(validate_data(self, X, dtype=np.float64, reset=False))

    def held_out_error(self, X: Array, y: Array, weights: Array, groups: Array) -> float:
        """The error of these settings, without the search, on groups left out in turn."""
        rng = self._generator()
        trial = self._trial(self._scaling(X, weights, rng), X, y, weights, groups, rng)
        return (
            trial.kernel_error() if self.kernel else trial.error(self._draw_layer(X.shape[1], rng))
        )

    def _checked(
        self, X: Array, y: Array, weights: Array | None, reset: bool
    ) -> tuple[Array, Array, Array]:
        X, y = validate_data(
            self, X, y, dtype=np.float64, multi_output=True, y_numeric=True, reset=reset
        )
        if self.nodes < 1 or not self.C > 0:
            raise ValueError(f"nodes and C must be positive, not {self.nodes} and {self.C}")
        return X, y, _check_sample_weight(weights, X, dtype=np.float64, ensure_non_negative=True)

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _changing(self, X: Array) -> int:
        """How many features come before the context."""
        return int(X.shape[1] // 2 if self.context else X.shape[1])

    def _mirror(self, X: Array) -> Array | None:
        return np.where(np.arange(X.shape[1]) < self._changing(X), -1.0, 1.0) if self.odd else None

    def _scaling(self, X: Array, weights: Array, rng: np.random.Generator) -> Scaling:
        count, changing = X.shape[1], self._changing(X)
        scaling = Scaling(np.zeros(count), np.eye(count))
        if self.spread is not None:
            emphasis = np.ones(count) if self.emphasis is None else self.emphasis
            own, context = np.hsplit(X * emphasis, [changing])
            parts = [Scaling.fit(own, weights, self.spread, self.whitening, centred=not self.odd)]
            if self.context:
                parts.append(Scaling.fit(context, weights, self.context, 0, centred=True))
            scaling = Scaling.join(*parts).after(emphasis)
            if self.kernel or self.node == "rbf":
                scaling = scaling.then(np.eye(count) * np.sqrt(count) * RADIAL_SCALE)
        return scaling.then(draw_rotation(rng, scaling.apply(X))) if self.rotated else scaling

    def _sample(self, weights: Array, rng: np.random.Generator) -> Array:
        """The rows for a search or a kernel: all, or as many as it can afford."""
        if self.kernel:
            return np.lexsort((rng.random(len(weights)), -weights))[:MAX_KERNEL_ROWS]
        if len(weights) > MAX_SEARCH_ROWS:
            return rng.choice(len(weights), MAX_SEARCH_ROWS, replace=False)
        return np.arange(len(weights))

    def _trial(
        self,
        scaling: Scaling,
        X: Array,
        targets: Array,
        weights: Array,
        groups: Array | None,
        rng: np.random.Generator,
    ) -> Trial:
        rows = self._sample(weights, rng)
        # The penalty keeps its weight against the data that beta will see.
        C = self.C if self.kernel else self.C * len(X) / len(rows)
        inputs = layer_inputs(scaling, self._mirror(X), X[rows])
        groups = None if groups is None else groups[rows]
        return Trial.of(inputs, targets[rows], weights[rows], groups, C, self.robust)

    def _draw_layer(self, features: int, rng: np.random.Generator) -> HiddenLayer:
        bounds = weight_bounds(features, self.nodes, self.node, self.biases)
        return HiddenLayer.at(rng.uniform(*bounds), self.nodes, self.node)

    def _search(
        self, search: Search, scaling: Scaling, trial: Trial, rng: np.random.Generator
    ) -> tuple[Scaling, HiddenLayer]:
        features = len(scaling.centre)
        if self.space == "gains":
            layer = self._draw_layer(features, self._generator())
            objective = gain_objective(trial, layer)
            self.curve_ = search.run(objective, rng)
            return scaling.then(np.diag(gains_at(objective.best, features))), layer
        objective = Objective(
            lambda position: trial.error(HiddenLayer.at(position, self.nodes, self.node)),
            *weight_bounds(features, self.nodes, self.node, self.biases),
        )
        self.curve_ = search.run(objective, rng)
        return scaling, HiddenLayer.at(objective.best, self.nodes, self.node)

    def _solve(self, front: Front, X: Array, targets: Array, weights: Array) -> Array:
        if self.kernel:
            roots = np.sqrt(weights)[:, None]
            dual = solve_penalised(front.apply(X) * roots * roots.T, targets * roots, self.C)
            beta: Array = dual * roots
            return beta
        if np.inf == self.C:
            return solve_unpenalised(front.blocks(X, targets, weights), targets.shape[1])
        self.sums_ = Sums.of(front.blocks(X, targets, weights))
        return self.sums_.solve(self.C)
