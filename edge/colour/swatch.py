"""A measured colour as a screen shows it."""

import numpy as np
from numpy.typing import ArrayLike

from edge.colour.lab import lab_to_xyz
from edge.colour.srgb import SRGB_TO_XYZ, encode_srgb


def swatch(lab: ArrayLike) -> str:
    """One Lab colour as `#rrggbb`, clipped to what sRGB can show."""
    linear = np.clip(np.linalg.solve(SRGB_TO_XYZ, lab_to_xyz(np.asarray(lab))), 0, 1)
    return "#" + np.round(255 * encode_srgb(linear)).astype(np.uint8).tobytes().hex()
