"""Streaks and blots: small areas whose colour no slip of an edge can explain.

Near an edge the part may lie anywhere between its neighbours' colours, and thin lines come and go
with register. Three searches each see past that in their own way. An opening and a closing take out
what is thin, and find blots. Means over windows find hairlines, and blots within lettering. Pooled
details find lettering of the wrong colour.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.colour.difference import ciede2000
from edge.colour.lab import lab_distance, lab_slopes
from edge.frames.frame import size_of
from edge.inspection.change import Change
from edge.inspection.details import DetailMeter
from edge.inspection.geometry import bounding_slices, grown, pixels_at, positions
from edge.inspection.standard import Standard
from edge.light.residue import under_light
from edge.light.von_kries import angle_between

RESAMPLING_SLIP = 0.35  # Working pixels that resampling and focus may move a hard edge by.
# Where two inks meet, misregister opens a line of bare substrate or prints one ink on the other.
# Blur spreads these shares of such a line wide enough to survive the opening and the closing.
GAP_SHARE, OVERLAP_SHARE = 0.7, 0.2
HARD_EDGE = 15.0  # Lab units within a window, from which two inks may meet there.
HARD_BEND = 4.0  # Lab units between a pixel and its window's mean, beside such an edge.
WINDOW_BLUR = 0.5  # Of one more smoothing, by which a window's mean may be sharper or softer.
MAX_SUSPECTS = 400  # Windows that get the exact formula; the worst is among the first few.
_WINDOW = np.ones((3, 3), np.uint8)
_MEAN_WINDOW, _STRIDE = (5, 5), 2
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True, eq=False)
class Spot:
    delta_e: float
    limit: float
    position: Array  # x and y in the golden.
    golden: Array  # Lab.
    part: Array


class _Bounds(NamedTuple):
    golden: Linear
    low: Linear
    high: Linear


class SpotFinder:
    def __init__(self, standard: Standard, limits: Array) -> None:
        """`limits` has each pixel's limit in dE00, and infinity where spots do not count."""
        self._standard = standard
        self._limits = limits
        self._area = area = bounding_slices(grown(np.isfinite(limits), 2))
        of_pixels, of_windows = _bounds(standard)
        self._pixels = _Screen(standard, of_pixels, limits, area, 1)
        # A window on the rim of what counts takes in what does not.
        self._windows = _Screen(standard, of_windows, cv2.dilate(limits, _WINDOW), area, _STRIDE)
        self._details = DetailMeter(standard, np.isfinite(limits))

    def unexplained(self, change: Linear) -> Linear:
        """What is left of the change at each pixel, without thin lines and slipped edges."""
        excess = np.zeros_like(change)
        excess[self._area] = self._pixels.excess(*self._without_lines(change))
        return excess

    def _without_lines(self, change: Linear) -> tuple[Linear, Linear]:
        part = cv2.add(self._standard.golden[self._area], change[self._area])
        return _closed(part), _opened(part)

    def worst(self, change: Change, visible: Mask) -> Spot | None:
        """The spot that is furthest over its limit."""
        all_means = cv2.blur(change.sensed, _MEAN_WINDOW)
        means = _sampled(all_means[self._area], _STRIDE)
        details = self._details
        in_details = details.unexplained(change.sensed, all_means, _MEAN_WINDOW[0])
        suspects = (
            self._pixels.suspects(*self._without_lines(change.sensed), visible),
            self._windows.suspects(means, means, visible),
            (details.places, details.colours, in_details),
        )
        places, rgb, excess = (np.concatenate(column) for column in zip(*suspects, strict=True))
        changed = excess.any(axis=1)
        if not changed.any():
            return None
        places = places[changed]
        golden, part = self._standard.lab(
            np.stack([rgb, rgb + change.true_size(excess)])[:, changed]
        )
        delta_e, limits = ciede2000(golden, part).delta_e, pixels_at(self._limits, places)
        i = int(np.argmax(delta_e / limits))
        position = positions(places[i : i + 1], self._standard.size)[0]
        return Spot(float(delta_e[i]), float(limits[i]), position, golden[i], part[i])


class _Screen:
    """Bounds for every `stride`-th pixel of an area, and a quick pick of those out of bounds."""

    def __init__(
        self,
        standard: Standard,
        bounds: _Bounds,
        limits: Array,
        area: tuple[slice, slice],
        stride: int,
    ) -> None:
        self._golden, self._low, self._high = (_sampled(i[area], stride) for i in bounds)
        self._places = (
            np.arange(limits.size).reshape(limits.shape)[area][::stride, ::stride].ravel()
        )
        # How far each channel alone can go before it reaches the limit.
        self._reach = _sampled(limits[area], stride)[..., None] / _steepness(standard, self._golden)
        # If no channel goes a third of that way, all three together stay within it.
        self._alarms = self._low - 0.3 * self._reach, self._high + 0.3 * self._reach

    def excess(self, for_darker: Linear, for_lighter: Linear) -> Linear:
        return _excess(for_darker, for_lighter, self._low, self._high)

    def suspects(
        self, for_darker: Linear, for_lighter: Linear, visible: Mask
    ) -> tuple[Array, Array, Array]:
        """Their places in the golden, their colours there, and how far they are out of bounds."""
        alarmed = (for_darker < self._alarms[0]) | (for_lighter > self._alarms[1])
        found = np.flatnonzero(alarmed) // 3
        wanted = visible.take(self._places[found])
        wanted[1:] &= found[1:] != found[:-1]  # Each pixel once, however many channels alarm.
        found = found[wanted]
        excess = _excess(
            *(pixels_at(i, found) for i in (for_darker, for_lighter, self._low, self._high))
        )
        if len(found) > MAX_SUSPECTS:
            # Half by a rough measure, half spread over the rest, in case it misleads somewhere.
            half = MAX_SUSPECTS // 2
            rough = np.abs(excess / pixels_at(self._reach, found)) @ np.ones(3, np.float32)
            ranked = np.argpartition(-rough, half)
            chosen = np.concatenate([ranked[:half], ranked[half :: len(ranked) // half]])
            found, excess = found[chosen], excess[chosen]
        return self._places[found], pixels_at(self._golden, found), excess


def _excess(for_darker: Array, for_lighter: Array, low: Array, high: Array) -> Array:
    excess: Array = np.minimum(for_darker - low, 0) + np.maximum(for_lighter - high, 0)
    return excess


def _sampled(image: Array, stride: int) -> Linear:
    """image[::stride, ::stride] in one block, which numpy is slow to copy."""
    size = size_of(image[::stride, ::stride])
    picture = image.astype(np.float32, copy=False)
    return cv2.warpAffine(picture, np.eye(2, 3) / stride, size, flags=cv2.INTER_NEAREST)


def local_contrast(lab: Array) -> Array:
    """The range of colours within each window, in Lab units."""
    return lab_distance(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, _WINDOW))


def _opened(image: Linear) -> Linear:
    return cv2.morphologyEx(image, cv2.MORPH_OPEN, _CROSS)


def _closed(image: Linear) -> Linear:
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, _CROSS)


def _bounds(standard: Standard) -> tuple[_Bounds, _Bounds]:
    """Of a good part's pixels without thin lines, and of the change in its windows' means."""
    golden = standard.golden
    grain = standard.grain * golden
    slip, overlap, gap = _play(standard)
    looks = golden, _in_farthest_light(standard)
    darker, lighter = _allowed(looks, slip, overlap, gap)
    of_pixels = _Bounds(golden, _closed(golden - darker - grain), _opened(golden + lighter + grain))
    # Within a window, a line's gain on one side is its loss on the other.
    means, far, overlap, gap = (cv2.blur(i, _MEAN_WINDOW) for i in (*looks, overlap, gap))
    darker, lighter = _allowed((means, far), standard.slip, overlap, gap)
    blur = WINDOW_BLUR * np.abs(cv2.blur(means, (3, 3)) - means) + grain
    return of_pixels, _Bounds(means, -darker - blur, lighter + blur)


def _play(standard: Standard) -> tuple[Array, Linear, Linear]:
    """At each pixel: how far an edge may slip, and how dark an overlap and how light a gap are."""
    golden, misregister = standard.golden, standard.misregister
    # In single precision, or these pictures set the size of the service's heap.
    lab, white = standard.lab(golden).astype(np.float32), standard.white.astype(np.float32)
    # A steep ramp in a picture is no edge: only an edge bends away from its own blur.
    bend = cv2.dilate(lab_distance(lab - cv2.blur(lab, (3, 3))), _WINDOW)
    hardness = np.minimum(bend / HARD_BEND, 1)[..., None]
    slip = standard.slip + RESAMPLING_SLIP * hardness
    line = misregister * hardness * np.minimum(local_contrast(lab) / HARD_EDGE, 1)[..., None] ** 2
    return slip, OVERLAP_SHARE * line * golden, GAP_SHARE * line * (white - golden)


def _in_farthest_light(standard: Standard) -> Linear:
    """Under another spectrum, an edge can show in a channel in which the golden has none."""
    gains = standard.lights[angle_between(standard.lights, np.ones(3)).argmax()]
    corrected: Linear = under_light(standard.golden, standard.residue, gains) / gains
    return corrected.astype(np.float32)


def _allowed(
    looks: tuple[Linear, Linear], slip: Array | float, overlap: Array, gap: Array
) -> tuple[Array, Array]:
    """How much darker and lighter each channel of each pixel of a good part can be."""
    down = np.maximum(*(image - cv2.erode(image, _WINDOW) for image in looks))
    up = np.maximum(*(cv2.dilate(image, _WINDOW) - image for image in looks))
    # At the foot of an edge it is the steeper side that sets how fast a slip uses up the range.
    moved = slip * np.maximum(down, up)
    reach = np.maximum(slip, 1)
    darker, lighter = np.minimum(moved, reach * down), np.minimum(moved, reach * up)
    return np.maximum(darker, overlap), np.maximum(lighter, gap)


def _steepness(standard: Standard, golden: Linear) -> Array:
    """dE76 per unit of each channel, which is rarely less than dE00's."""
    lab = standard.lab(golden)
    # dE00 divides differences of chroma and hue by at least this.
    damping = 1 + 0.01 * lab_distance(lab[..., 1:])
    steepness: Array = lab_slopes(lab, standard.to_xyz) / damping[..., None]
    return steepness.astype(np.float32)
