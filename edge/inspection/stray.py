"""The share of stray light. It comes from one side, so it shows as a slope in the light's level."""

import numpy as np

from edge.arrays import Array

MIN_SLOPE = 0.03  # Log units, middle to edge. A part that shifts under a vignette gives up to 0.02.
MAX_SCATTER = 0.3  # Of the slopes across their common direction, over their size along it.
STRAY_RANGE = (0.0, 1.3)  # Of the strongest that was taught. Beyond it nothing is known.


def level_slope(coefficients: Array) -> Array:
    """Along x and y, from a light's shading coefficients."""
    slope: Array = coefficients[1:3].mean(axis=1)
    return slope


def stray_axis(slopes: Array) -> Array:
    """What turns a slope into a share. It is 0 unless several lights agree on the side."""
    steep = slopes[np.linalg.norm(slopes, axis=1) >= MIN_SLOPE]
    if len(steep) < 2:
        return np.zeros(2)
    mean = steep.mean(axis=0)
    along, across = steep @ mean, steep @ (mean[::-1] * (1, -1))
    if not np.all(np.abs(across) < MAX_SCATTER * along):
        return np.zeros(2)
    axis: Array = mean / along.max()
    return axis


def stray_share(slope: Array, axis: Array) -> float:
    return float(np.clip(slope @ axis, *STRAY_RANGE))
