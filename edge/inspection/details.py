"""Lettering and fine lines, which are too thin for regions and for the search for spots.

Pixels on thin features of one colour within a tile are pooled. Blur and slip can only move their
mean some way towards, or away from, what surrounds them.
"""

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.colour.lab import lab_distance
from edge.frames.frame import Encoding, encode, linear_levels
from edge.inspection.geometry import pixels_at, positions
from edge.inspection.standard import Standard

SURROUNDINGS = 7  # Pixels across: the median of this window has no line of up to 3 pixels in it.
MIN_CONTRAST = 12.0  # Lab units against the surroundings.
TILE = 24  # Pixels: about a short word.
MIN_PIXELS = 10
BLUR_PLAY = 0.15  # Share of a feature's contrast that resampling and focus may add or take.


class DetailMeter:
    def __init__(self, standard: Standard, counted: Mask) -> None:
        golden = standard.golden
        codes = cv2.medianBlur(encode(golden, Encoding.SRGB, np.uint8), SURROUNDINGS)
        around = cv2.LUT(codes, linear_levels(Encoding.SRGB, 1))
        offset = standard.lab(golden) - standard.lab(around)
        contrast = lab_distance(offset)
        crest = contrast >= np.maximum(MIN_CONTRAST, 0.7 * cv2.dilate(contrast, np.ones((3, 3))))
        where = np.flatnonzero(crest & counted)
        direction = pixels_at(offset, where) / pixels_at(contrast, where)[:, None]
        tiles = positions(where, standard.size) // TILE
        keys = np.column_stack([tiles, np.round(direction * 1.2)])
        _, groups, sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        order = np.argsort(groups, kind="stable")
        self._where = where[order][sizes[groups[order]] >= MIN_PIXELS]
        self._sizes = sizes[sizes >= MIN_PIXELS]
        self._starts = np.cumsum(self._sizes) - self._sizes
        # Each group is reported at the pixel in the middle of its run.
        self.places: Array = self._where[self._starts + self._sizes // 2]
        self.colours = self._means(pixels_at(golden, self._where))
        reach = self._means(
            pixels_at(cv2.morphologyEx(golden, cv2.MORPH_GRADIENT, np.ones((3, 3))), self._where)
        )
        self._play = (BLUR_PLAY + standard.misregister / 3) * reach

    def unexplained(self, change: Linear, window_means: Linear, window_side: int) -> Array:
        """For each group, the change of colour that blur and slip cannot give."""
        mean = self._means(pixels_at(change, self._where))
        # A straight hairline can pass its light to the next column of pixels all at once. A wrong
        # ink changes the sum across the line too.
        across = window_side * self._means(pixels_at(window_means, self._where))
        mean = mean.clip(np.minimum(across, 0), np.maximum(across, 0))
        excess: Array = mean - mean.clip(-self._play, self._play)
        return excess

    def _means(self, values: Array) -> Array:
        means: Array = np.add.reduceat(values, self._starts, dtype=float) / self._sizes[:, None]
        return means
