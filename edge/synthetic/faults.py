"""Where a local fault lies, as a weight from 0 to 1 for each pixel."""

import numpy as np

from edge.arrays import Array, Linear, Size


def blot(size: Size, centre: tuple[float, float], diameter: float) -> Array:
    y, x = np.ogrid[: size[1], : size[0]]
    return _soft_edge(diameter / 2 - np.hypot(x - centre[0], y - centre[1]))


def streak(size: Size, column: float, width: float) -> Array:
    """A band down the whole sheet."""
    across = _soft_edge(width / 2 - np.abs(np.arange(size[0]) - column))
    return np.broadcast_to(across, size[::-1])


def ramp(size: Size, direction: float = 0.0) -> Array:
    """From 0 on one side to 1 on the other. A direction of 0 radians rises to the right."""
    y, x = np.ogrid[: size[1], : size[0]]
    along = x / size[0] * np.cos(direction) + y / size[1] * np.sin(direction)
    rising: Array = ((along - along.min()) / np.ptp(along)).astype(np.float32)
    return rising


def blend(image: Linear, other: Linear, weight: Array) -> Linear:
    """`other` where the weight is 1, `image` where it is 0."""
    # numpy is slow to broadcast over a short last axis.
    blended: Linear = image + (other - image) * np.dstack([weight] * image.shape[2])
    return blended.astype(np.float32, copy=False)


def _soft_edge(depth: Array) -> Array:
    weight: Array = np.clip(depth + 0.5, 0, 1).astype(np.float32)
    return weight
