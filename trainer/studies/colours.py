"""How far a picture that is corrected by an estimate lies from its standard.

The standard is the same picture corrected by its true light, so only the estimate's error counts.
RGB is read as sRGB.
"""

import cv2
import numpy as np

from edge.arrays import Array, Linear
from edge.colour.difference import ciede2000
from edge.colour.lab import rgb_to_lab
from edge.colour.srgb import SRGB_TO_XYZ, encode_srgb
from edge.light.grey_edge import usable_pixels

DIFFERENCES = ("dE00", "dL", "da", "db", "dH", "dS", "dV")
POINTS = 32  # Per picture, evenly spread. The papers pick points too.
# Labels carry no level, so a picture's brightest channels are put near the top of the range.
BRIGHT_QUANTILE, BRIGHT_LEVEL = 0.98, 0.85


def points_of(picture: Linear) -> Array:
    pixels = picture[usable_pixels(picture)]
    points: Array = pixels[np.linspace(0, len(pixels) - 1, POINTS).astype(int)]
    return points


def corrected(colours: Array, log_lights: Array, standard_log_lights: Array) -> Array:
    """Colours (pictures x points x 3) divided by their light, and exposed as their standard is."""

    def undone(logs: Array) -> Array:
        lights = np.exp(logs)
        result: Array = colours / (lights / (lights @ SRGB_TO_XYZ[1])[:, None])[:, None]
        return result

    level = np.quantile(undone(standard_log_lights).max(axis=2), BRIGHT_QUANTILE, axis=1)
    exposed: Array = (undone(log_lights) * (BRIGHT_LEVEL / level)[:, None, None]).clip(0, 1)
    return exposed


def differences(standard: Array, sample: Array) -> dict[str, float]:
    """Means of magnitudes: dE00, CIELAB, then HSV with H in degrees, and S and V in percent."""
    labs = [rgb_to_lab(colours, SRGB_TO_XYZ) for colours in (standard, sample)]
    hsv = _hsv(sample) - _hsv(standard)
    hsv[..., 0] = (hsv[..., 0] + 180) % 360 - 180
    parts = np.concatenate([ciede2000(*labs).delta_e[..., None], labs[1] - labs[0], hsv], axis=-1)
    return dict(zip(DIFFERENCES, np.abs(parts).mean(axis=(0, 1)).tolist(), strict=True))


def _hsv(colours: Array) -> Array:
    return cv2.cvtColor(encode_srgb(colours).astype(np.float32), cv2.COLOR_RGB2HSV) * (1, 100, 100)
