"""Grey-Edge estimates of the light (van de Weijer, Gevers and Gijsenij, 2007).

Per channel, e(n, p, s) = (mean |d^n (G_s * I)|^p)^(1/p), for derivative order n, Minkowski norm p
and Gaussian scale s. Trainer and box both get their features here.
"""

from collections.abc import Iterator
from typing import Literal

import cv2
import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from edge.arrays import Array, Linear, Mask
from edge.frames.frame import CLIPPED, FrameError, shrink
from edge.light.cues import CUE_COUNT, cues
from edge.settings import Settings

MIN_USABLE_PIXELS = 16
# An estimate is at least this share of the channel's mean, so a flat picture's edges, which are
# nothing but noise, say the same as its mean.
EDGE_FLOOR = 1e-3
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class FeatureGrid(Settings):
    """Which estimates a model takes. Scales are in pixels, so the size belongs to the grid."""

    long_side: int = Field(default=76, ge=16, le=1024)
    # Reducing a frame has blurred it already, and more blur dims its small highlights.
    scales: tuple[NonNegativeFloat, ...] = Field(default=(0.0,), min_length=1, max_length=8)
    orders: tuple[Literal[0, 1, 2], ...] = Field(default=(0, 1, 2), min_length=1, max_length=3)
    norms: tuple[PositiveInt | Literal["inf"], ...] = Field(
        default=(1, 2, 6, "inf"), min_length=1, max_length=8
    )
    cues: bool = False

    @property
    def count(self) -> int:
        return len(self.scales) * len(self.orders) * len(self.norms) + CUE_COUNT * self.cues


def usable_pixels(image: Linear) -> Mask:
    """Pixels that are neither clipped nor masked (all zero), nor next to one that is."""
    red, green, blue = cv2.split(image)
    brightest = cv2.max(cv2.max(red, green), blue)
    usable = (brightest > 0) & (brightest < CLIPPED)
    return cv2.erode(usable.view(np.uint8), _NEIGHBOURS).view(bool)


def grey_edge(image: Linear, grid: FeatureGrid) -> Array:
    """The log estimates of one picture: grid.count x 3, by scale, order and norm, then cues."""
    small = shrink(image, grid.long_side)
    return log_estimates(small, usable_pixels(small), grid)


def log_estimates(small: Linear, usable: Mask, grid: FeatureGrid) -> Array:
    """As `grey_edge`, for a picture that is at the grid's size, over the given pixels alone."""
    where = np.flatnonzero(usable)
    if len(where) < MIN_USABLE_PIXELS:
        raise FrameError("the picture is black or clipped all over, so it shows no light")
    planes: Array = np.array(cv2.split(small))
    mean = np.maximum(planes.reshape(3, -1).take(where, axis=1).mean(axis=1), 1e-6)
    # At a mean of 1, high powers stay within float32.
    planes /= mean[:, None, None]
    image = cv2.merge(list(planes))
    magnitudes = np.array(
        [
            plane.take(where)
            for scale in grid.scales
            for magnitude in _magnitudes(_smooth(image, usable, scale), grid.orders)
            for plane in cv2.split(magnitude)
        ]
    )
    norms = np.array([_minkowski(magnitudes, p) for p in grid.norms])
    by_channel = norms.reshape(len(grid.norms), -1, 3).transpose(1, 0, 2).reshape(-1, 3)
    if grid.cues:
        by_channel = np.vstack([by_channel, cues(image, usable)])
    estimates: Array = np.log((by_channel.astype(np.float64) + EDGE_FLOOR) * mean)
    return estimates


def _smooth(image: Linear, usable: Mask, scale: float) -> Linear:
    """Blur over usable pixels only, so that a mask's outline is no edge."""
    if scale == 0:
        return image
    weight = usable.astype(np.float32)
    total = cv2.GaussianBlur(weight, (0, 0), scale) + np.float32(1e-12)
    blurred = cv2.GaussianBlur(image * cv2.merge([weight] * 3), (0, 0), scale)
    return blurred / cv2.merge([total] * 3)


def _magnitudes(image: Linear, orders: tuple[int, ...]) -> Iterator[Array]:
    def derivative(dx: int, dy: int, scale: float) -> Array:
        return cv2.Sobel(image, cv2.CV_32F, dx, dy, ksize=1, scale=scale)

    for order in orders:
        if order == 0:
            yield np.abs(image)
        elif order == 1:
            yield _length(derivative(1, 0, 0.5), derivative(0, 1, 0.5))
        else:
            twice_xy = derivative(1, 1, 0.5)
            yield _length(derivative(2, 0, 1), derivative(0, 2, 1), twice_xy)


def _length(*components: Array) -> Array:
    # cv2.magnitude rounds by where its arrays lie in memory, so no two fits would be the same.
    length: Array = np.sqrt(sum(component * component for component in components))
    return length


def _minkowski(rows: Array, p: int | Literal["inf"]) -> Array:
    norm: Array = rows.max(axis=1) if p == "inf" else cv2.pow(rows, p).mean(axis=1) ** (1 / p)
    return norm
