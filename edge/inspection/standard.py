"""What a job has learned from its goldens."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask, Size
from edge.colour.lab import D50_WHITE, rgb_to_lab
from edge.frames.frame import CLIPPED, Encoding, size_of

# Pixels along the long side. The smallest fault, 1.5% of it, then covers a 3 x 3 window.
WORKING_SIZE = 306
ALIGNMENT_SLIP = 0.15  # Working pixels that any detail of a good part may be off.
MISREGISTER = 1.0  # Frame pixels that one ink may be off against the others.
SUBSTRATE_REFLECTANCE = 0.88  # Of ordinary white paper and film.


@dataclass(frozen=True, eq=False)
class Standard:
    """Pictures and masks are at the working size, in the first golden's position and light."""

    frame_size: Size
    encoding: Encoding
    to_xyz: Array  # 3 x 3, from the camera's linear RGB.
    golden: Linear  # The mean of all goldens.
    residue: Array  # 3 x height x width x 3: see `edge.light.residue`.
    crosstalk: Array  # 3 x 3 x 3: the residue of a small change of colour.
    stray_axis: Array  # See `edge.inspection.stray`.
    lights: Array  # Rows of RGB gains under which the residue was learned.
    labels: Array  # 0 outside all regions, otherwise the region's number.
    product: Mask
    background: Mask  # Steady, and not product. It may be empty.
    fixtures: Mask  # Reference patches and fittings, which do not move with the part.
    patch_boxes: Array  # Rows of x, y, width, height, in pixels of the frame.
    patch_colours: Array
    shading: Array  # Coefficients of the golden's own uneven light.
    grain: float  # Relative size of a plain product's texture, which differs from part to part.
    aligns: bool
    fixed_light: bool

    @property
    def size(self) -> Size:
        return size_of(self.golden)

    @property
    def region_count(self) -> int:
        return int(self.labels.max())

    @property
    def region_masks(self) -> list[Mask]:
        return [self.labels == label for label in range(1, self.region_count + 1)]

    @property
    def misregister(self) -> float:
        """In working pixels."""
        return MISREGISTER * self.size[0] / self.frame_size[0]

    @property
    def slip(self) -> float:
        """Working pixels by which any detail of a good part may be off."""
        return ALIGNMENT_SLIP + self.misregister

    @cached_property
    def white(self) -> Array:
        """The camera's RGB of bare substrate."""
        return np.linalg.solve(self.to_xyz, SUBSTRATE_REFLECTANCE * D50_WHITE)

    @cached_property
    def smooth_golden(self) -> Linear:
        return smooth(self.golden)

    @cached_property
    def clipped(self) -> Array:
        """Flat indices of the golden's clipped channels."""
        return np.flatnonzero(self.golden >= CLIPPED)

    def lab(self, rgb: Array) -> Array:
        return rgb_to_lab(rgb, self.to_xyz)


def smooth(image: Linear) -> Linear:
    """Means over 3 x 3 windows."""
    return cv2.blur(image, (3, 3))
