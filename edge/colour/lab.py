"""CIELAB under D50. XYZ is scaled so that a perfect white has Y = 1."""

import numpy as np

from edge.arrays import Array

D50_WHITE = np.array([0.96422, 1.0, 0.82521])
_KNEE = 6 / 29
_F_TO_LAB = np.array([[0.0, 500, 0], [116, -500, 200], [0, 0, -200]])
_LAB_OFFSET = np.array([16.0, 0, 0])


def xyz_to_lab(xyz: Array) -> Array:
    t = xyz / D50_WHITE
    f, dark = np.cbrt(t), t <= _KNEE**3
    f[dark] = t[dark] / (3 * _KNEE**2) + 4 / 29
    lab: Array = f @ _F_TO_LAB - _LAB_OFFSET
    return lab


def lab_to_xyz(lab: Array) -> Array:
    f = (lab + _LAB_OFFSET) @ np.linalg.inv(_F_TO_LAB)
    xyz: Array = np.where(f > _KNEE, f**3, 3 * _KNEE**2 * (f - 4 / 29)) * D50_WHITE
    return xyz


def lab_slopes(lab: Array, to_xyz: Array) -> Array:
    """dE76 per unit of each linear channel of the camera, at these colours."""
    f = np.maximum((lab + _LAB_OFFSET) @ np.linalg.inv(_F_TO_LAB), _KNEE)
    rates = 1 / (3 * f * f)
    channels = (to_xyz / D50_WHITE[:, None]).T
    return np.stack([lab_distance(rates @ (c[:, None] * _F_TO_LAB)) for c in channels], axis=-1)


def lab_distance(step: Array) -> Array:
    """The length of differences in Lab, which is dE76."""
    length: Array = np.sqrt(np.einsum("...i,...i->...", step, step))
    return length


def rgb_to_lab(rgb: Array, to_xyz: Array) -> Array:
    """Lab of linear RGB colours along the last axis, given the camera's 3 x 3 matrix to XYZ."""
    return xyz_to_lab(rgb @ to_xyz.T)
