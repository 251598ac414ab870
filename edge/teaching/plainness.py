"""Whether goods are of one colour, on which a light and a dye look the same."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.colour.difference import ciede2000
from edge.colour.lab import rgb_to_lab
from edge.inspection.geometry import shrunk
from edge.inspection.standard import smooth
from edge.teaching.layout import fit_shading, flattened

ANOTHER_COLOUR = 5.0  # dE00 from the main colour.
MAX_OTHER_SHARE = 0.01  # Of one-colour goods: a second colour this small cannot vouch for a light.
MAX_FEATURE_SHARE = 0.0005  # Of featureless goods: lint, but not a printed mark.
WEAVE = 1 / 200  # Of the frame's width: the blur that takes out a weave but leaves lettering.


@dataclass(frozen=True)
class Plainness:
    one_colour: bool
    featureless: bool


def assess_plainness(golden: Linear, judged: Mask, to_xyz: Array) -> Plainness:
    area = _interior(judged)
    even = flattened(blur_within(golden, area, WEAVE * max(area.shape)), fit_shading(golden, area))
    lab = rgb_to_lab(even[area], to_xyz)
    share = np.mean(ciede2000(np.median(lab, axis=0), lab).delta_e > ANOTHER_COLOUR)
    return Plainness(bool(share < MAX_OTHER_SHARE), bool(share < MAX_FEATURE_SHARE))


def without_texture(golden: Linear, judged: Mask) -> tuple[Linear, float]:
    """A featureless golden without the weave that no other part shares, and that weave's size."""
    area = _interior(judged)
    shading = fit_shading(golden, area)
    even = flattened(golden, shading)
    calm = flattened(blur_within(even, area, 10 * WEAVE * max(area.shape)), -shading)
    texture = smooth(golden)[area].sum(axis=1) / (calm[area].sum(axis=1) + 1e-6) - 1
    return np.where(area[..., None], calm, golden), float(np.quantile(np.abs(texture), 0.99))


def blur_within(image: Linear, area: Mask, scale: float) -> Linear:
    weight = area.astype(np.float32)
    total = cv2.GaussianBlur(weight, (0, 0), scale)[..., None] + np.float32(1e-9)
    blurred: Linear = cv2.GaussianBlur(image * weight[..., None], (0, 0), scale) / total
    return blurred


def _interior(judged: Mask) -> Mask:
    interior = shrunk(judged, 3)
    return interior if interior.any() else judged
