"""Mean colour of each region, and of each zone: a region's part within one tile of the frame."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array, Mask
from edge.inspection.change import Change
from edge.inspection.geometry import pixels_at, positions
from edge.inspection.standard import Standard, smooth

TILES = 6  # Along each side. A zone is then about as wide as a few ink keys.
MIN_ZONE_PIXELS = 120  # Smaller zones are noisy, and left to the search for spots.
FOCUS_PLAY = 0.5  # Of one more smoothing. Resampling alone adds up to 0.4 of it.
MIN_MEASURED_SHARE = 0.3  # Of a region's pixels, for its mean to stand for all of it.
_STEP = 5  # Each smoothed pixel stands for nine, so every fifth tells about as much as all.


@dataclass(frozen=True, eq=False)
class Means:
    """Linear RGB of the part and of the golden, over the same pixels."""

    part: Array
    golden: Array
    measured: Mask  # Whether enough of those pixels could be measured.


class RegionMeter:
    def __init__(self, standard: Standard, labels: Array) -> None:
        """Regions are numbered from 0 here. Each must have a pixel in `labels`."""
        where = np.flatnonzero(labels)
        column, row = (positions(where, standard.size) * TILES // standard.size).astype(int).T
        zones = (labels.ravel()[where].astype(int) * TILES + row) * TILES + column
        order = np.argsort(zones, kind="stable")
        numbers, starts, sizes = np.unique(zones[order], return_index=True, return_counts=True)
        rank = np.arange(len(order)) - np.repeat(starts, sizes)
        self._where = where[order][rank % _STEP == 0]
        self._sizes = -(-sizes // _STEP)
        self._zone_starts = np.cumsum(self._sizes) - self._sizes
        self.zone_region: Array = numbers // TILES**2 - 1
        self.zone_centres: Array = (
            self._by_zone(positions(self._where, standard.size)) / self._sizes[:, None]
        )
        self._region_starts = np.unique(self.zone_region, return_index=True)[1]
        golden = standard.smooth_golden
        planes = (
            golden,
            smooth(golden) - golden,
            *(standard.slip * g for g in np.gradient(golden, axis=(0, 1))),
        )
        sums = self._by_zone(np.stack([pixels_at(plane, self._where) for plane in planes], axis=1))
        sizes = self._by_region(self._sizes)
        self._zones = _Areas(sums, self._sizes, MIN_ZONE_PIXELS // _STEP)
        self._regions = _Areas(self._by_region(sums), sizes, MIN_MEASURED_SHARE * sizes)

    def shares(self, mask: Mask) -> Array:
        """How much of each region a mask covers."""
        counts = self._by_region(self._by_zone(pixels_at(mask, self._where)))
        shares: Array = counts / self._by_region(self._sizes)
        return shares

    def means(self, change: Change, measurable: Mask) -> tuple[Means, Means]:
        """Regions, then zones."""
        counted = pixels_at(measurable, self._where)
        changes = pixels_at(smooth(change.sensed), self._where)
        changes[np.flatnonzero(~counted)] = 0
        sums, counts = self._by_zone(changes), self._by_zone(counted)
        regions = self._regions.means(self._by_region(sums), self._by_region(counts), change)
        return regions, self._zones.means(sums, counts, change)

    def _by_zone(self, values: Array) -> Array:
        return np.add.reduceat(values, self._zone_starts, dtype=np.float64)

    def _by_region(self, values: Array) -> Array:
        return np.add.reduceat(values, self._region_starts)


class _Areas:
    """Regions or zones, with what focus and slip can do to their means. On flat colour, nothing."""

    def __init__(self, sums: Array, sizes: Array, least: Array | int) -> None:
        self._golden, self._blur, down, across = sums.transpose(1, 0, 2) / sizes[:, None]
        self._slip = np.hypot(down, across)
        self._least = least

    def means(self, sums: Array, counts: Array, change: Change) -> Means:
        mean, blur = sums / np.maximum(counts, 1)[:, None], self._blur
        # In a busy picture, a softer frame lifts the dark tones and sinks the light ones.
        softening = (mean * blur).sum(axis=1) / ((blur * blur).sum(axis=1) + 1e-12)
        mean -= softening.clip(-FOCUS_PLAY, FOCUS_PLAY)[:, None] * blur
        mean -= mean.clip(-self._slip, self._slip)
        return Means(self._golden + change.true_size(mean), self._golden, counts >= self._least)
