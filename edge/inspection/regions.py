"""Mean colour of each region, and of each zone: a region's part within one tile of the frame."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.inspection.geometry import pixels_at, positions
from edge.inspection.standard import Standard, smooth

TILES = 6  # Along each side. A zone is then about as wide as a few ink keys.
MIN_ZONE_PIXELS = 120  # Smaller zones are noisy, and left to the search for spots.
MIN_MEASURED_SHARE = 0.3  # Of a region's pixels, for its mean to stand for all of it.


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
        self._where = where[order]
        numbers, self._zone_starts, self._sizes = np.unique(
            zones[order], return_index=True, return_counts=True
        )
        self.zone_region: Array = numbers // TILES**2 - 1
        self.zone_centres: Array = (
            self._by_zone(positions(self._where, standard.size)) / self._sizes[:, None]
        )
        self._region_starts = np.unique(self.zone_region, return_index=True)[1]
        self._golden = self._by_zone(pixels_at(standard.smooth_golden, self._where))

    def shares(self, mask: Mask) -> Array:
        """How much of each region a mask covers."""
        counts = self._by_region(self._by_zone(pixels_at(mask, self._where)))
        shares: Array = counts / self._by_region(self._sizes)
        return shares

    def means(self, change: Linear, measurable: Mask) -> tuple[Means, Means]:
        """Regions and zones, from the corrected part minus the golden."""
        counted = pixels_at(measurable, self._where)
        changes = pixels_at(smooth(change), self._where)
        changes[~counted] = 0
        zone_sums = self._by_zone(changes), self._by_zone(counted), self._golden, self._sizes
        region_sums = [self._by_region(sums) for sums in zone_sums]
        return (
            _means(*region_sums, least=MIN_MEASURED_SHARE * region_sums[-1]),
            _means(*zone_sums, least=MIN_ZONE_PIXELS),
        )

    def _by_zone(self, values: Array) -> Array:
        return np.add.reduceat(values, self._zone_starts, dtype=np.float64)

    def _by_region(self, values: Array) -> Array:
        return np.add.reduceat(values, self._region_starts)


def _means(*sums: Array, least: Array | float) -> Means:
    changes, counts, golden_sums, sizes = sums
    golden = golden_sums / sizes[:, None]
    return Means(golden + changes / np.maximum(counts, 1)[:, None], golden, counts >= least)
