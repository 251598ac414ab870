"""How a part differs from the golden, once the light is taken out."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Linear
from edge.inspection.lighting import Light
from edge.inspection.standard import Standard
from edge.light.residue import under_light, unmixing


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


def change_from_golden(
    standard: Standard, seen: Linear, light: Light, gains: Linear
) -> tuple[Change, Linear]:
    """The change, and how a good part would have looked in this light."""
    # The forecast clips as the camera does, so a channel at either end is judged on the others.
    expected = under_light(standard.golden, standard.residue, gains, light.stray)
    change = seen - np.clip(expected, 0, 1, out=expected)
    change /= gains
    # How bright a clipped channel of the golden really is, nobody knows: brighter is no fault.
    values = change.reshape(-1)
    values[standard.clipped] = np.minimum(values[standard.clipped], 0)
    return Change(change, unmixing(standard.crosstalk, light.gains, light.stray)), expected
