"""The camera's matrix when there is no calibration: sRGB primaries, and a guess at white."""

import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.colour.srgb import SRGB_TO_XYZ
from edge.frames.frame import Encoding
from edge.inspection.standard import SUBSTRATE_REFLECTANCE, smooth

MAX_SUBSTRATE_TINT = 0.2  # Log units between channels.
LEAST_SUBSTRATE = (
    0.4  # Of full scale. A darker neutral is taken for a grey, not for bare substrate.
)
USUAL_WHITE = 0.75  # Of full scale: an exposure that leaves some room for a brighter light.
LEAST_HIGHLIGHT = 0.55  # Reflectance that the lightest channel in view is taken to have at least.


def assumed_matrix(golden: Linear, judged: Mask, patch_colours: Array, encoding: Encoding) -> Array:
    """Colour differences grow with the cube root of the exposure, so white's level matters."""
    colours = smooth(golden)[judged].astype(np.float64) + 1e-4
    balance = np.ones(3)
    if encoding is Encoding.LINEAR:  # Raw pixels have had no white balance.
        neutral = patch_colours[0] if len(patch_colours) else np.quantile(colours, 0.99, axis=0)
        balance = neutral / neutral.max()
    colours /= balance
    lightest = colours[colours.min(axis=1) >= np.quantile(colours.min(axis=1), 0.97)].mean(axis=0)
    highlight = np.quantile(colours.max(axis=1), 0.99)
    is_neutral = np.ptp(np.log(lightest)) <= MAX_SUBSTRATE_TINT
    if is_neutral and lightest.max() >= max(0.75 * highlight, LEAST_SUBSTRATE):
        white = lightest.mean() / SUBSTRATE_REFLECTANCE
    else:
        brightest = max(highlight, np.max(patch_colours / balance, initial=0))
        white = np.clip(USUAL_WHITE, highlight, brightest / LEAST_HIGHLIGHT)
    matrix: Array = SRGB_TO_XYZ / (white * balance)
    return matrix
