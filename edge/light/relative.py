"""The network's estimate of a picture's light over a golden's."""

import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.frames.frame import shrink
from edge.light.grey_edge import log_estimates, usable_pixels
from edge.light.model import LightModel
from edge.light.residue import under_light


class RelativeEstimator:
    def __init__(self, golden: Linear, residue: Array, counted: Mask, model: LightModel) -> None:
        """`counted` marks the golden's pixels that may be looked at. Raises FrameError."""
        self._model = model
        side = model.grid.long_side
        self._golden = shrink(golden, side)
        self._residue = np.stack([shrink(plane, side) for plane in residue])
        self._usable = usable_pixels(self._golden) & self._shrink_mask(counted)
        self._estimates = log_estimates(self._golden, self._usable, model.grid)

    def gains(self, aligned: Linear, visible: Mask) -> Array:
        """RGB gains. Raises FrameError if no pixel is usable."""
        model, grid = self._model, self._model.grid
        small = shrink(aligned, grid.long_side)
        usable = self._usable & self._shrink_mask(visible) & usable_pixels(small)
        estimates = log_estimates(small, usable, grid)
        first = np.exp(model.log_lights(estimates, self._estimates)[0])
        # Asked again, against the golden as that light would show it and over the same pixels,
        # the network is misled neither by the inks' residue nor by what is clipped or unseen.
        forecast = under_light(self._golden, self._residue, first.astype(np.float32)).clip(0)
        second = model.log_lights(estimates, log_estimates(forecast, usable, grid))[0]
        colour = first * np.exp(second)
        # The level comes from the means: that of the edges changes with focus and grain.
        weights = usable.ravel().astype(np.float32)
        now, then = weights @ small.reshape(-1, 3), weights @ self._golden.reshape(-1, 3)
        gains: Array = colour * now.sum() / (then @ colour)
        return gains

    def _shrink_mask(self, mask: Mask) -> Mask:
        return shrink(mask.view(np.uint8) * 255, self._model.grid.long_side) > 127
