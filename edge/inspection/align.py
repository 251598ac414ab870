"""Laying a frame over the golden, whatever the light.

A coarse search finds the shift. Inverse-compositional Gauss-Newton steps (Baker and Matthews, 2004)
on the golden's edge pixels then refine an affine map. Unlike corner tracking this also works on
stripes, and unlike OpenCV's ECC it does the golden's half of the work only once.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.frames.frame import shrink, size_of
from edge.inspection.geometry import positions, shrunk, thinned

SEARCH_REACH = 0.12  # Share of the frame: twice a part's usual play, since the golden has it too.
COARSE_SIDE = 76  # Pixels. At this size, a turn of a few degrees moves edges by about a pixel.
EDGE_PIXELS = 700  # On each level.
MAX_STEPS = 12
SETTLED = 0.03  # Pixels.
MIN_MATCH = 0.6  # Correlation of edges. The same design gives about 0.95, another below 0.4.
MIN_CONTRAST = 0.03  # Log units. Fainter edges may be grain, which no two parts share.
MAX_STRETCH = 0.06  # More than this is another print size, or a failed search.
_HIGH_PASS = 9  # Pixels.
_IDENTITY = np.eye(2, 3)


@dataclass(frozen=True, eq=False)
class View:
    """A frame in the golden's position."""

    image: Linear
    visible: Mask  # False where the frame shows nothing of that spot of the golden.
    to_frame: Array  # 2 x 3, from the golden's pixels to the frame's.

    def in_golden(self, frame_points: Array) -> Array:
        back = cv2.invertAffineTransform(self.to_frame)
        points: Array = frame_points @ back[:, :2].T + back[:, 2]
        return points


def view_of(image: Linear, clear: Mask, to_frame: Array = _IDENTITY) -> View:
    """`clear` marks the frame's pixels that can show the part."""
    size, backwards = size_of(image), cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(
        image, to_frame, size, flags=cv2.INTER_LINEAR | backwards, borderMode=cv2.BORDER_REPLICATE
    )
    inside = cv2.warpAffine(clear.view(np.uint8), to_frame, size, flags=backwards).view(bool)
    # Windows at the rim of what is visible take in what is not.
    visible = shrunk(inside, 2)
    if to_frame is not _IDENTITY:  # Nor does the golden know what lies beyond its own rim.
        visible[:2] = visible[-2:] = visible[:, :2] = visible[:, -2:] = False
    return View(moved, visible, to_frame)


class Aligner:
    def __init__(self, golden: Linear, moving: Mask) -> None:
        """`moving` marks what moves with the part."""
        details = _details(golden)
        masks = [cv2.resize(moving.view(np.uint8), size_of(detail)) > 0 for detail in details]
        self._levels = [_Level(*pair) for pair in zip(details, masks, strict=True)]
        self._template = details[-1] * masks[-1]
        # All designs of one format share their outline, so the print within must match as well.
        within = shrunk(moving, _HIGH_PASS + 2)
        interior = _Level(details[0], within) if within.any() else None
        self._interior = interior if interior and interior.contrast >= MIN_CONTRAST else None

    def locate(self, image: Linear) -> Array | None:
        """The map from the golden's pixels to the frame's, or None if the design is not there."""
        details = _details(image)
        to_frame = self._levels[1].refine(details[1], self._search(details[1]))
        # From coarse pixels to fine ones, whose centres do not coincide.
        scale = np.divide(size_of(details[0]), size_of(details[1]))
        to_fine = np.column_stack([np.diag(scale), (scale - 1) / 2])
        to_frame = _after(to_fine, _after(to_frame, cv2.invertAffineTransform(to_fine)))
        to_frame = self._levels[0].refine(details[0], to_frame)
        checks = filter(None, (self._levels[0], self._interior))
        if not all(level.match(details[0], to_frame) >= MIN_MATCH for level in checks):
            return None
        stretch = np.abs(cv2.SVDecomp(to_frame[:, :2])[0] - 1).max()
        return to_frame if stretch <= MAX_STRETCH else None

    def _search(self, detail: Array) -> Array:
        x, y = (round(SEARCH_REACH * side) for side in size_of(detail))
        padded = cv2.copyMakeBorder(detail, y, y, x, x, cv2.BORDER_CONSTANT)
        best = cv2.minMaxLoc(cv2.matchTemplate(padded, self._template, cv2.TM_CCORR))[3]
        return np.array([[1.0, 0, best[0] - x], [0, 1, best[1] - y]])


class _Level:
    """The golden's edge pixels at one scale, with the solver for a step."""

    def __init__(self, detail: Array, moving: Mask) -> None:
        size = size_of(detail)
        gradients = (cv2.Sobel(detail, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0))
        slopes = np.column_stack([gradient.ravel() for gradient in gradients])
        strength = np.hypot(*slopes.T) * moving.ravel()
        strong = np.flatnonzero(strength >= 0.25 * np.quantile(strength[moving.ravel()], 0.995))
        chosen = thinned(strong, EDGE_PIXELS)
        points = np.column_stack([positions(chosen, size), np.ones(len(chosen))])
        self._points = np.ascontiguousarray(points.T, np.float32)
        self._values = detail.ravel()[chosen]
        # Steps are about the middle and in units of the frame, so that all six weigh alike.
        reach = max(size) / 2
        self._to_unit = (
            np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, reach]]) / reach
        )
        unit = points @ self._to_unit.T
        jacobian = (slopes[chosen, :, None] * unit[:, None, :]).reshape(-1, 6)
        hessian = jacobian.T @ jacobian
        # Damping holds still the directions that the design does not show, as along stripes.
        damping = (1e-3 * np.trace(hessian) + 1e-12) * np.eye(6)
        self._solver = np.linalg.solve(hessian + damping, jacobian.T).astype(np.float32)
        self.contrast = float(np.sqrt(np.mean(self._values**2)))

    def refine(self, detail: Array, to_frame: Array) -> Array:
        outlier = self.contrast / 2
        for _ in range(MAX_STEPS):
            seen, golden = self._pair(detail, to_frame)
            step = (self._solver @ (seen - golden).clip(-outlier, outlier)).reshape(2, 3)
            to_frame = to_frame - to_frame[:, :2] @ step @ self._to_unit
            if np.abs(step).max() < SETTLED:
                break
        return to_frame

    def match(self, detail: Array, to_frame: Array) -> float:
        seen, golden = self._pair(detail, to_frame)
        return float(seen @ golden / (golden @ golden + 1e-12))

    def _pair(self, detail: Array, to_frame: Array) -> tuple[Array, Array]:
        """The frame's values and the golden's, at the same contrast."""
        x, y = (to_frame.astype(np.float32) @ self._points)[:, None]
        seen = cv2.remap(detail, x, y, cv2.INTER_LINEAR)[0]
        golden = self._values * (seen != 0)  # Outside the frame, remap gives 0.
        return seen * np.sqrt(golden @ golden / (seen @ seen + 1e-12)), golden


def _after(second: Array, first: Array) -> Array:
    combined: Array = second[:, :2] @ first
    combined[:, 2] += second[:, 2]
    return combined


def _details(image: Linear) -> list[Array]:
    """Local contrast of log brightness, fine and coarse. Gains on any channel leave it as it is."""
    balance = 1 / (3 * np.array(cv2.mean(image[::8])[:3]) + 1e-9)
    # The offset keeps the noise of the darkest areas from counting as edges.
    fine = cv2.log(cv2.transform(image, np.array([[*balance, 0.1]])))
    levels = fine, shrink(fine, COARSE_SIDE)
    return [cv2.blur(level, (3, 3)) - cv2.blur(level, (_HIGH_PASS,) * 2) for level in levels]
