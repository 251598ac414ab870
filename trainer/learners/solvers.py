"""Output weights beta from H and T, whose rows come multiplied by the roots of their weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.linalg import LinAlgError
from scipy.linalg.lapack import dposv

from edge.arrays import Array

Block = tuple[Array, Array]  # Some rows of H, and the same rows of T.


@dataclass(frozen=True, eq=False)
class Sums:
    """H'H and H'T: all that ridge regression needs of its rows, so new rows can be added later.

    This is OSELM's recursion with P = (H'H + I/C)^-1 kept uninverted, so no rounding builds up.
    """

    gram: Array
    moments: Array

    @classmethod
    def of(cls, blocks: Iterable[Block]) -> "Sums":
        each = (cls(hidden.T @ hidden, hidden.T @ targets) for hidden, targets in blocks)
        return sum(each, next(each))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.gram + other.gram, self.moments + other.moments)

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(self.gram - other.gram, self.moments - other.moments)

    def solve(self, C: float) -> Array:
        return solve_penalised(self.gram, self.moments, C)


def solve_penalised(symmetric: Array, right: Array, C: float) -> Array:
    """(symmetric + I/C)^-1 right."""
    matrix = symmetric.astype(np.float64)
    matrix.flat[:: len(matrix) + 1] += 1 / C
    solution: Array
    _, solution, failure = dposv(matrix.T, right, lower=True, overwrite_a=True)
    if failure:
        raise LinAlgError("the penalised matrix is not positive definite")
    return solution


def solve_unpenalised(blocks: Iterable[Block], outputs: int) -> Array:
    """pinv(H) T. QR keeps one block in memory and, unlike H'H, does not square H's condition."""
    triangle: list[Array] = []
    for block in blocks:
        triangle = [np.asarray(np.linalg.qr(np.vstack([*triangle, np.hstack(block)]), mode="r"))]
    return np.linalg.lstsq(triangle[0][:, :-outputs], triangle[0][:, -outputs:])[0]


def held_out_residuals(folds: Sequence[Block], C: float) -> Array:
    """Each fold's residuals under the ridge fit to the others."""
    each = [Sums.of([fold]) for fold in folds]
    total = sum(each[1:], each[0])
    return np.vstack(
        [
            hidden @ (total - own).solve(C) - targets
            for (hidden, targets), own in zip(folds, each, strict=True)
        ]
    )


def held_out_kernel_residuals(
    kernel: Array, targets: Array, folds: Sequence[slice], C: float
) -> Array:
    """The same for kernel ridge regression, where one inverse serves all folds."""
    inverse = solve_penalised(kernel, np.eye(len(kernel)), C)
    dual = inverse @ targets
    return np.vstack([-np.linalg.solve(inverse[fold, fold], dual[fold]) for fold in folds])
