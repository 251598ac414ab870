"""What von Kries's correction leaves, because another spectrum moves each ink differently.

A residue has two entries for each colour: how its RGB moves, beyond its own gains, with the light's
red over green and blue over green. All is linear in the gains, as a mixture of lamps is.
"""

import numpy as np

from edge.arrays import Array

MAX_UNMIXING = 2.5  # More would mostly magnify noise.
_TINTS = np.array([[1.0, -1, 0], [0, -1, 1]])


def tints_of(gains: Array) -> Array:
    """Red minus green and blue minus green, along the last axis."""
    tints: Array = gains[..., ::2] - gains[..., 1:2]
    return tints


def under_light(colours: Array, residue: Array, gains: Array) -> Array:
    """What the camera reads for the golden's colours under a light of the given gains."""
    tints = tints_of(gains)
    expected: Array = colours * gains + residue[0] * tints[..., :1] + residue[1] * tints[..., 1:]
    return expected


def responses(colours: Array, residue: Array) -> Array:
    """`under_light` as one 3 x 3 matrix for each row of colours, to be applied to the gains."""
    matrices: Array = colours[..., None] * np.eye(3) + np.einsum("knc,kg->ncg", residue, _TINTS)
    return matrices


def unmixing(crosstalk: Array, gains: Array) -> Array:
    """The matrix that gives a change of colour its true size, once the gains are divided out.

    Under tungsten, say, a sensor's blue sees much green light, so a change in blue looks smaller.
    """
    mixing = np.eye(3) + np.tensordot(tints_of(gains), crosstalk, 1) / gains[:, None]
    left, sizes, right = np.linalg.svd(mixing)
    inverse: Array = right.T / sizes.clip(1 / MAX_UNMIXING, MAX_UNMIXING) @ left.T
    return inverse
