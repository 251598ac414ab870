"""Streaks and blots: small areas whose colour no slip of an edge can explain.

On flat colour, any window that differs is a spot. Near edges the part may lie anywhere between its
neighbours' colours, and thin lines come and go with register. There, a morphological opening and a
closing take out what is thin, and what still lies outside those bounds is a spot.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.colour.difference import ciede2000
from edge.inspection.geometry import pixels_at, positions, shrunk
from edge.inspection.standard import Standard, smooth

EDGE_SLIP = 0.5  # Working pixels that an edge may be off, from alignment, resampling and focus.
MISREGISTER = 1.0  # Frame pixels that one ink may be off against the others.
# Where two inks meet, misregister opens a line of bare substrate or prints one ink on the other.
# Blur spreads these shares of such a line wide enough to survive the opening and the closing.
GAP_SHARE, OVERLAP_SHARE = 0.7, 0.2
HARD_EDGE = 15.0  # Lab units within a window, from which two inks may meet there.
CALM = 3.0  # Lab units within a window, below which a slip changes nothing that matters.
MAX_SUSPECTS = 400  # Windows that get the exact formula; the worst is among the first few.
_WINDOW = np.ones((3, 3), np.uint8)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True, eq=False)
class Spot:
    delta_e: float
    limit: float
    position: Array  # x and y in the golden.
    golden: Array  # Lab.
    part: Array


class SpotFinder:
    def __init__(self, standard: Standard, limits: Array) -> None:
        """`limits` has each pixel's limit in dE00, and infinity where spots do not count."""
        self._standard = standard
        self._limits = limits
        golden = standard.golden
        self._calm = shrunk(local_contrast(standard.lab(standard.smooth_golden)) < CALM, 1)
        darkest, lightest = _bounds(standard)
        self._darkest, self._lightest = _closed(darkest), _opened(lightest)
        self._grain = (standard.grain * golden).astype(np.float32)
        # A cheap first measure: each channel's change times the dE00 that it causes there.
        self._weights = (_steepness(standard) / limits[..., None]).astype(np.float32)

    def unexplained(self, change: Linear) -> Linear:
        part = cv2.add(self._standard.golden, change)
        lighter = cv2.max(cv2.subtract(_opened(part), self._lightest), 0.0)
        darker = cv2.min(cv2.subtract(_closed(part), self._darkest), 0.0)
        mean = smooth(change)
        if self._standard.grain:
            mean -= mean.clip(-self._grain, self._grain)
        return cv2.copyTo(mean, self._calm.view(np.uint8), cv2.add(lighter, darker))

    def worst(self, change: Linear, visible: Mask) -> Spot | None:
        """The window that is furthest over its limit, given the corrected part minus the golden."""
        excess = self.unexplained(change)
        rough = cv2.transform(np.abs(excess) * self._weights, np.ones((1, 3))) * visible
        suspects = np.flatnonzero(rough > 0.5)
        if len(suspects) == 0:
            return None
        if len(suspects) > MAX_SUSPECTS:
            # Half by the rough measure, half spread over the rest, in case it misleads somewhere.
            half = MAX_SUSPECTS // 2
            ranked = suspects[np.argpartition(-rough.ravel()[suspects], half)]
            suspects = np.concatenate([ranked[:half], ranked[half :: len(ranked) // half]])
        rgb = pixels_at(self._standard.golden, suspects)
        golden, part = self._standard.lab(np.stack([rgb, rgb + pixels_at(excess, suspects)]))
        delta_e, limits = ciede2000(golden, part).delta_e, pixels_at(self._limits, suspects)
        i = int(np.argmax(delta_e / limits))
        position = positions(suspects[i : i + 1], self._standard.size)[0]
        return Spot(float(delta_e[i]), float(limits[i]), position, golden[i], part[i])


def local_contrast(lab: Array) -> Array:
    """The range of colours within each window, in Lab units."""
    contrast: Array = np.linalg.norm(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, _WINDOW), axis=-1)
    return contrast


def _opened(image: Linear) -> Linear:
    return cv2.morphologyEx(image, cv2.MORPH_OPEN, _CROSS)


def _closed(image: Linear) -> Linear:
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, _CROSS)


def _bounds(standard: Standard) -> tuple[Linear, Linear]:
    """The darkest and the lightest that each channel of each pixel of a good part can be."""
    golden = standard.golden
    misregister = MISREGISTER * standard.size[0] / standard.frame_size[0]
    slip = EDGE_SLIP + misregister
    meeting = np.minimum(local_contrast(standard.lab(golden)) / HARD_EDGE, 1)[..., None] ** 2
    line = misregister * meeting
    darker = np.maximum(slip * (golden - cv2.erode(golden, _WINDOW)), OVERLAP_SHARE * line * golden)
    lighter = np.maximum(
        slip * (cv2.dilate(golden, _WINDOW) - golden), GAP_SHARE * line * (standard.white - golden)
    )
    return (golden - darker).astype(np.float32), (golden + lighter).astype(np.float32)


def _steepness(standard: Standard) -> Array:
    """dE76 per unit of each channel, which is rarely less than dE00's."""
    golden = standard.golden.astype(np.float64)
    lab, step = standard.lab(golden), 1e-4
    slopes = [np.linalg.norm(standard.lab(golden + step * e) - lab, axis=-1) for e in np.eye(3)]
    # dE00 divides differences of chroma and hue by at least this.
    damping = 1 + 0.01 * np.hypot(lab[..., 1:2], lab[..., 2:])
    steepness: Array = np.stack(slopes, axis=-1) / (step * damping)
    return steepness
