"""Streaks and blots: small windows whose colour no slip of an edge can explain."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.colour.difference import ciede2000
from edge.inspection.geometry import pixels_at, positions
from edge.inspection.standard import Standard

EDGE_SLIP = 0.25  # Working pixels that an edge may be off, from alignment and resampling.
FOCUS_PLAY = 0.3  # Share of the window's own blur by which a frame may be sharper or softer.
MISREGISTER = 1.0  # Frame pixels that one ink may be off against the others.
HARD_EDGE = 25.0  # Lab units within a window, from which two inks may meet there.
MAX_SUSPECTS = 400  # Windows that get the exact formula; the worst is among the first few.
_WINDOW = np.ones((3, 3), np.uint8)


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
        self._low, self._high = _allowed_change(standard)
        # A cheap first measure: each channel's change times the dE00 that it causes there.
        self._weights = (_steepness(standard) / limits[..., None]).astype(np.float32)

    def unexplained(self, change: Linear) -> Linear:
        return cv2.subtract(change, cv2.min(cv2.max(change, self._low), self._high))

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
        rgb = pixels_at(self._standard.smooth_golden, suspects)
        golden, part = self._standard.lab(np.stack([rgb, rgb + pixels_at(excess, suspects)]))
        delta_e, limits = ciede2000(golden, part).delta_e, pixels_at(self._limits, suspects)
        i = int(np.argmax(delta_e / limits))
        position = positions(suspects[i : i + 1], self._standard.size)[0]
        return Spot(float(delta_e[i]), float(limits[i]), position, golden[i], part[i])


def local_contrast(lab: Array) -> Array:
    """The range of colours within each window, in Lab units."""
    contrast: Array = np.linalg.norm(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, _WINDOW), axis=-1)
    return contrast


def _allowed_change(standard: Standard) -> tuple[Linear, Linear]:
    golden = standard.smooth_golden
    misregister = MISREGISTER * standard.size[0] / standard.frame_size[0]
    slip = EDGE_SLIP + misregister
    focus = FOCUS_PLAY * cv2.dilate(np.abs(golden - standard.golden), _WINDOW)
    low = slip * (cv2.erode(golden, _WINDOW) - golden) - focus
    high = slip * (cv2.dilate(golden, _WINDOW) - golden) + focus
    # Where two inks meet, misregister opens a line of bare substrate or prints one on the other.
    contrast = local_contrast(standard.lab(golden))
    line = misregister / 3 * np.minimum(contrast / HARD_EDGE, 1)[..., None] ** 2
    low = np.minimum(low, -line * golden) - standard.grain * golden
    high = np.maximum(high, line * (standard.white - golden)) + standard.grain * golden
    return low.astype(np.float32), high.astype(np.float32)


def _steepness(standard: Standard) -> Array:
    """dE76 per unit of each channel, which is rarely less than dE00's."""
    golden = standard.smooth_golden.astype(np.float64)
    lab, step = standard.lab(golden), 1e-4
    slopes = [np.linalg.norm(standard.lab(golden + step * e) - lab, axis=-1) for e in np.eye(3)]
    # dE00 divides differences of chroma and hue by at least this.
    damping = 1 + 0.01 * np.hypot(lab[..., 1:2], lab[..., 2:])
    steepness: Array = np.stack(slopes, axis=-1) / (step * damping)
    return steepness
