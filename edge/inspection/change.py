"""How a part differs from the golden, once the light is taken out."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Linear, Size
from edge.inspection.align import View
from edge.inspection.geometry import positions
from edge.inspection.lighting import Light
from edge.inspection.shading import shading_terms
from edge.inspection.standard import Standard
from edge.light.residue import under_light, unmixing

_GRID = (48, 48)  # The gains are smooth, so they are computed here and interpolated.
_GRID_TERMS = shading_terms(positions(np.arange(np.prod(_GRID)), _GRID), _GRID).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Change:
    """Edges slip channel by channel, so they are excused in `sensed`, before channels are mixed."""

    sensed: Linear  # In the sensor's channels, with the gains divided out.
    unmixing: Array

    def true_size(self, colours: Array) -> Array:
        """For rows of RGB that come from `sensed`."""
        unmixed: Array = colours @ self.unmixing.T
        return unmixed

    def true_picture(self, sensed: Linear) -> Linear:
        return cv2.transform(sensed, self.unmixing)


def gains_picture(light: Light, size: Size) -> Linear:
    return cv2.resize(light.gains_at(_GRID_TERMS).reshape(*_GRID, 3), size)


def change_from_golden(standard: Standard, view: View, light: Light) -> tuple[Change, Linear]:
    """The change, 0 where nothing is visible, and how a good part would have looked."""
    gains = gains_picture(light, standard.size)
    # The forecast clips as the camera does, so a channel at either end is judged on the others.
    expected = under_light(standard.golden, standard.residue, gains, light.stray)
    change = view.image - np.clip(expected, 0, 1, out=expected)
    change /= gains
    # How bright a clipped channel of the golden really is, nobody knows: brighter is no fault.
    values = change.reshape(-1)
    values[standard.clipped] = np.minimum(values[standard.clipped], 0)
    change.reshape(-1, 3)[np.flatnonzero(~view.visible)] = 0
    return Change(change, unmixing(standard.crosstalk, light.gains, light.stray)), expected
