"""How alike the residues of two colours are taken to be, before any is measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from edge.arrays import Array, Mask

# Prior standard deviations of the residue per unit of tint, as shares of a colour's distance from
# grey: what a 3 x 3 matrix explains, what varies slowly with hue, and what is an ink's own.
MATRIX_PART = 0.3
SMOOTH_PART = 0.08
OWN_PART = 0.08
SMOOTH_REACH = 0.35  # In chromaticity.
OWN_REACH = 0.05
OWN_SHADE = 0.1  # The distance in chromaticity that one log unit of level counts as.
MIXED_GREY = 0.5  # A grey of three inks has a spectrum that is far from flat too.
GREY_PART = 0.01  # Of the colour itself: no real grey has a flat spectrum.
_UNRELATED = -30.0  # An exponent. Much further down lie subnormal numbers, which are slow.


@dataclass(frozen=True, eq=False)
class Traits:
    """Of rows of RGB, with white at 1."""

    level: Array
    tint: Array  # Away from grey.
    colourfulness: Array
    inkiness: Array  # How far from flat the spectrum may be.
    hue: Array  # Chromaticity.
    shade: Array

    @classmethod
    def of(cls, colours: Array) -> Self:
        level = colours @ np.full(3, 1 / 3, colours.dtype)
        tint = colours - level[:, None]
        colourfulness = np.sqrt(_squares(tint))
        inkiness = colourfulness + MIXED_GREY * level * (1 - level).clip(0)
        hue = tint / (3 * np.abs(level[:, None]) + 0.01)
        return cls(level, tint, colourfulness, inkiness, hue, OWN_SHADE * np.log(level.clip(1e-3)))


def covariance(rows: Traits, columns: Traits, same_kind: Mask) -> Array:
    """An ink shares its own part with inks only, and a chart's patch with patches."""
    apart = _squares(rows.hue)[:, None] + _squares(columns.hue) - 2 * rows.hue @ columns.hue.T
    shades = np.subtract.outer(rows.shade, columns.shade)
    own = _nearness(apart + shades * shades, OWN_REACH) * same_kind
    smooth = _nearness(apart, SMOOTH_REACH)
    total: Array = (
        MATRIX_PART**2 * rows.tint @ columns.tint.T
        + np.outer(SMOOTH_PART**2 * rows.colourfulness, columns.colourfulness) * smooth
        + np.outer(OWN_PART**2 * rows.inkiness, columns.inkiness) * own
        + np.outer(GREY_PART**2 * rows.level, columns.level)
    )
    return total


def _nearness(squared_distances: Array, reach: float) -> Array:
    nearness: Array = np.exp(np.maximum(squared_distances / (-2 * reach**2), _UNRELATED))
    return nearness


def _squares(vectors: Array) -> Array:
    squares: Array = np.einsum("ij,ij->i", vectors, vectors)
    return squares
