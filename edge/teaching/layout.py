"""What is where in a golden: product, background and reference patches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask, Size
from edge.errors import InkwatchError
from edge.frames.frame import size_of
from edge.inspection.geometry import (
    Box,
    box_slices,
    grown,
    inner,
    pixels_at,
    positions,
    shrunk,
    thinned,
)
from edge.inspection.shading import TERMS, ShadingFit, shading_terms
from edge.inspection.standard import smooth

Background = Literal["auto", "steady", "changing", "none"]

SAME_COLOUR = 0.15  # Log units in any channel: what noise and unmodelled shading stay within.
DARK_FLOOR = 0.01  # Of full scale, added before a ratio is taken.
MIN_BORDER_SHARE = 0.4  # Of the frame's rim. A web with the belt on both sides gives about 0.45.
WITNESS_RANGE = (0.004, 0.9)  # Of full scale. A black or clipped background cannot show the light.
FITTING_MARGIN = 0.03  # Of each side. No part that is wholly in view lies this near the rim.
MAX_FITTING_SHARE = 0.25  # Of the largest piece.
# Unasked, only the plain case counts as a part on a belt, because a belt is not inspected:
# one solid piece that covers this share of the frame, on something dull and darker.
MIN_PRODUCT_SHARE = 0.2
MIN_SOLIDITY = 0.85
MAX_BELT_BRIGHTNESS = 0.6  # Of the product's highlights.
MAX_BELT_TINT = 0.7  # Log units between channels, against the highlights or the camera's grey.


@dataclass(frozen=True, eq=False)
class Layout:
    product: Mask
    background: Mask
    fixtures: Mask
    shading: Array


def find_layout(
    golden: Linear, frame_size: Size, references: Sequence[Box], background: Background
) -> Layout:
    image = smooth(golden)
    fixtures = np.zeros(image.shape[:2], bool)
    for box in references:
        fixtures |= _fixture(image, box_slices(box, frame_size, size_of(image)))
    whole = Layout(~fixtures, np.zeros_like(fixtures), fixtures, np.zeros((TERMS, 3)))
    if background == "none":
        return whole
    belt = _belt(image, fixtures)
    pieces = ~shrunk(grown(belt | fixtures, 1), 1)
    fixtures = fixtures | grown(_fittings(pieces), 3)
    product = _outlines(pieces & ~fixtures) & ~fixtures
    belt &= ~grown(product | fixtures, 3)
    if not (belt.any() and product.any()):
        if background == "auto":
            return whole
        raise InkwatchError(
            "no plain background was found round the product; use --background none"
        )
    if background == "auto" and not _is_part_on_belt(image, pieces, product, belt):
        return whole
    colour = np.median(image[belt], axis=0)
    if background == "changing" or not np.all(
        (colour >= WITNESS_RANGE[0]) & (colour <= WITNESS_RANGE[1])
    ):
        return Layout(product, whole.background, fixtures, whole.shading)
    return Layout(product, belt, fixtures, fit_shading(image, belt))


def fit_shading(image: Linear, area: Mask) -> Array:
    """The coefficients of the light on an area that is mostly of one colour."""
    where = thinned(np.flatnonzero(area), 2000)
    terms = shading_terms(positions(where, size_of(image)), size_of(image))
    logs = np.log(np.maximum(pixels_at(image, where), 1e-4), dtype=np.float64)
    fit = ShadingFit(terms, np.zeros(len(where), int))
    return fit.solve(logs, np.full_like(logs, 0.03**-2)).coefficients


def flattened(image: Linear, shading: Array) -> Linear:
    size = size_of(image)
    terms = shading_terms(positions(np.arange(size[0] * size[1]), size), size)
    even: Linear = (image / np.exp(terms @ shading).reshape(image.shape)).astype(np.float32)
    return even


def _like(image: Linear, colour: Array, within: float = SAME_COLOUR) -> Mask:
    alike: Mask = np.abs(np.log((image + DARK_FLOOR) / (colour + DARK_FLOOR))).max(axis=2) < within
    return alike


def _connected(mask: Mask, seeds: Mask) -> Mask:
    _, parts = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return np.isin(parts, np.unique(parts[seeds & mask]))


def _fixture(image: Linear, area: tuple[slice, slice]) -> Mask:
    """The tile that a reference patch lies on, which is usually larger than the patch."""
    patch = np.zeros(image.shape[:2], bool)
    patch[area] = True
    alike = _like(image, np.median(image[patch], axis=0), SAME_COLOUR / 2)
    reach = min(image[area].shape[:2])
    tile = _connected(alike, patch)
    # What goes on and on is the belt or the goods, not a tile.
    if (tile & ~grown(patch, 2 * reach)).any():
        return grown(patch, 3)
    return grown(patch | tile, 3)


def _belt(image: Linear, fixtures: Mask) -> Mask:
    """All that is joined to the frame's rim and has the rim's colour, if it has one."""
    rim = ~fixtures
    rim[2:-2, 2:-2] = False
    if not rim.any():
        return rim
    roughly = rim & _like(image, np.median(image[rim], axis=0), 2 * SAME_COLOUR)
    if roughly.sum() < MIN_BORDER_SHARE * rim.sum():
        return np.zeros_like(rim)
    even = flattened(image, fit_shading(image, roughly))
    return _connected(_like(even, np.median(even[roughly], axis=0)) & ~fixtures, rim)


def _fittings(pieces: Mask) -> Mask:
    """Small things at the frame's rim, apart from the product: guides, sensors, an unused tile."""
    count, parts, stats, _ = cv2.connectedComponentsWithStats(pieces.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    at_rim = np.unique(parts[pieces & ~inner(size_of(pieces), FITTING_MARGIN)]).astype(int)
    return np.isin(parts, at_rim[areas[at_rim] < MAX_FITTING_SHARE * areas.max()])


def _outlines(pieces: Mask) -> Mask:
    """The convex hull of all but specks, so that ink as dark as the belt is still product."""
    contours, _ = cv2.findContours(
        pieces.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    large = [contour for contour in contours if cv2.contourArea(contour) > 0.001 * pieces.size]
    hull = np.zeros(pieces.shape, np.uint8)
    if large:
        cv2.fillConvexPoly(hull, cv2.convexHull(np.vstack(large)), 1)
    return hull.view(bool)


def _is_part_on_belt(image: Linear, pieces: Mask, product: Mask, belt: Mask) -> bool:
    colour = np.median(image[belt], axis=0)
    highlights = np.quantile(image[product], 0.95, axis=0)
    floor = WITNESS_RANGE[0]
    tint = min(np.ptp(np.log((colour + floor) / white)) for white in (highlights + floor, 1))
    return bool(
        product.mean() >= MIN_PRODUCT_SHARE
        and pieces[product].mean() >= MIN_SOLIDITY
        and colour.max() <= MAX_BELT_BRIGHTNESS * highlights.max()
        and tint <= MAX_BELT_TINT
    )
