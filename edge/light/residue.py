"""What von Kries's correction leaves, because another spectrum moves each ink differently.

A residue says how a colour's RGB moves, beyond its own gains, with each of three drivers: the
light's red over green, its blue over green, and the share of stray light. The last tells apart
lamps of one colour, such as an LED and a tube. All is linear in the gains, as a mix of lamps is.
"""

import cv2
import numpy as np

from edge.arrays import Array

DRIVERS = 3
MAX_UNMIXING = 2.5  # More would mostly magnify noise.
# The usual share of stray light counts as a tint of this size, so one prior serves all drivers.
STRAY_AS_TINT = 0.06


def driver_matrix(stray: float) -> Array:
    """From RGB gains to the drivers. `stray` is 1 for the share that the job was taught with."""
    return np.array([[1.0, -1, 0], [0, -1, 1], [0, STRAY_AS_TINT * stray, 0]])


def under_light(colours: Array, residue: Array, gains: Array, stray: float = 0.0) -> Array:
    """What the camera reads for the golden's picture, given RGB gains, overall or per pixel."""
    if gains.ndim == 1:  # numpy is slow to broadcast over an axis of three.
        gains = np.tile(gains.astype(colours.dtype), (*colours.shape[:2], 1))
    expected: Array = colours * gains
    for plane, driver in zip(residue, driver_matrix(stray), strict=True):
        if driver.any():
            cv2.accumulateProduct(plane, cv2.transform(gains, np.array([driver] * 3)), expected)
    return expected


def responses(colours: Array, residue: Array) -> Array:
    """`under_light` as one 3 x 3 matrix for each row of colours, to be applied to the gains."""
    crossing = residue.transpose(1, 2, 0) @ driver_matrix(0)
    matrices: Array = colours[..., None] * np.eye(3) + crossing
    return matrices


def unmixing(crosstalk: Array, gains: Array, stray: float) -> Array:
    """The matrix that gives a change of colour its true size, once the gains are divided out.

    Under tungsten, say, a sensor's blue sees much green light, so a change in blue looks smaller.
    """
    leaks = crosstalk.T @ (driver_matrix(stray) @ gains) / gains
    sizes, left, right = cv2.SVDecomp(np.eye(3) + leaks.T)
    inverse: Array = right.T / sizes.T.clip(1 / MAX_UNMIXING, MAX_UNMIXING) @ left.T
    return inverse
