"""How good a hidden layer is: the error of the machine that is fitted on it."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from edge.arrays import Array
from trainer.learners.hidden import HiddenLayer
from trainer.learners.solvers import Sums, held_out_kernel_residuals, held_out_residuals

INNER_FOLDS = 4
# Stands in for an unpenalised machine's C. Above it, I/C is lost in the rounding of H'H.
MAX_C = 1e8


@dataclass(frozen=True, eq=False)
class Trial:
    """Scaled training rows to try layers on. With `folds`, the error is on rows left out."""

    scaled: Array
    mirrored: Array | None
    targets: Array  # Multiplied by `roots`.
    roots: Array  # Of the rows' weights, as a column.
    folds: tuple[slice, ...]
    C: float
    robust: bool

    @classmethod
    def of(
        cls,
        inputs: tuple[Array, Array | None],
        targets: Array,
        weights: Array,
        groups: Array | None,
        C: float,
        robust: bool,
    ) -> "Trial":
        """No group lies in two folds. With none or too few, the error is that of the fit itself."""
        order, folds = np.arange(len(targets)), list[slice]()
        if groups is not None and can_hold_out(groups):
            fold_of = np.unique(groups, return_inverse=True)[1] % INNER_FOLDS
            order = np.argsort(fold_of, kind="stable")
            folds = [slice(*ends) for ends in pairwise([0, *np.bincount(fold_of).cumsum()])]
        scaled, mirrored = inputs
        roots = np.sqrt(weights[order])[:, None]
        return cls(
            scaled[order].astype(np.float32),
            None if mirrored is None else mirrored[order].astype(np.float32),
            targets[order] * roots,
            roots,
            tuple(folds),
            min(C, MAX_C),
            robust,
        )

    def with_gains(self, gains: Array) -> "Trial":
        gains = gains.astype(np.float32)
        mirrored = None if self.mirrored is None else self.mirrored * gains
        return replace(self, scaled=self.scaled * gains, mirrored=mirrored)

    def error(self, layer: HiddenLayer) -> float:
        """The RMSE or, for a robust machine, the mean length of the residuals."""
        weights, biases = (np.asarray(part, np.float32) for part in (layer.weights, layer.biases))
        outputs = HiddenLayer(weights, biases, layer.node).apply(self.scaled, self.mirrored)
        # H'H needs float64: in float32 its rounding outgrows I/C at a few thousand rows.
        hidden = outputs.astype(np.float64)
        hidden *= self.roots
        if self.folds:
            blocks = [(hidden[fold], self.targets[fold]) for fold in self.folds]
            return self._measure(held_out_residuals(blocks, self.C))
        return self._measure(
            hidden @ Sums.of([(hidden, self.targets)]).solve(self.C) - self.targets
        )

    def kernel_error(self) -> float:
        """As `error`, for a kernel machine. It needs folds."""
        scaled = self.scaled.astype(np.float64)
        kernel = kernel_layer(scaled).apply(scaled, self.mirrored) * self.roots * self.roots.T
        return self._measure(held_out_kernel_residuals(kernel, self.targets, self.folds, self.C))

    def _measure(self, residuals: Array) -> float:
        total_weight = np.vdot(self.roots, self.roots)
        if self.robust:
            return float(np.vdot(np.linalg.norm(residuals, axis=1), self.roots) / total_weight)
        return float(np.sqrt(np.vdot(residuals, residuals) / total_weight))


def can_hold_out(groups: Array) -> bool:
    return len(np.unique(groups)) >= INNER_FOLDS


def kernel_layer(scaled: Array) -> HiddenLayer:
    """A radial node on each row, which makes H the kernel matrix exp(-|x - y|^2 / d)."""
    return HiddenLayer(scaled.T, np.ones(len(scaled)), "rbf")
