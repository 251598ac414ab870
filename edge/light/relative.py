"""The network's estimate of a picture's light over a golden's."""

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask
from edge.frames.frame import FrameError, shrink
from edge.light.grey_edge import MIN_USABLE_PIXELS, log_estimates, usable_pixels
from edge.light.model import LightModel, without_level
from edge.light.residue import under_light
from edge.light.von_kries import scale_channels

# Log gains round the golden's own light, besides the known lights, at which the network is tried.
_PROBES = 0.1 * np.array([[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]])


class RelativeEstimator:
    def __init__(self, golden: Linear, counted: Mask, model: LightModel) -> None:
        """`counted` marks the golden's pixels that may be looked at. Raises FrameError."""
        self._model = model
        self._golden = shrink(golden, model.grid.long_side)
        self._usable = usable_pixels(self._golden) & self._shrink_mask(counted)
        self._estimates = log_estimates(self._golden, self._usable, model.grid)
        self._bias = np.zeros((5, 3))

    def learn_bias(self, residue: Array, lights: Array) -> None:
        """The inks' residue misleads the network in a way that the job can foresee and undo."""
        if not residue.any():
            return
        small = np.stack([shrink(plane, self._model.grid.long_side) for plane in residue])
        known = without_level(np.log(lights[:: 1 + len(lights) // 12]))
        truths = np.vstack([without_level(_PROBES), known, known / 2])
        forecasts = (under_light(self._golden, small, gains) for gains in np.exp(truths))
        answers = np.array([self._ask(forecast.clip(0)) for forecast in forecasts])
        terms = _bias_terms(answers)
        ridge = 1e-4 * np.eye(terms.shape[1])
        self._bias = np.linalg.solve(terms.T @ terms + ridge, terms.T @ (answers - truths))

    def gains(self, aligned: Linear, visible: Mask) -> Array:
        """RGB gains. Raises FrameError if no pixel is usable."""
        small = shrink(aligned, self._model.grid.long_side)
        usable = self._usable & self._shrink_mask(visible) & usable_pixels(small)
        if np.count_nonzero(usable) < MIN_USABLE_PIXELS:
            raise FrameError("the picture is black or clipped all over, so it shows no light")
        weights = usable.ravel().astype(np.float32)
        now, then = (weights @ image.reshape(-1, 3) + 1e-6 for image in (small, self._golden))
        # The golden stands in for what is clipped or unseen, so that both have the same pixels.
        filled = cv2.copyTo(small, usable.view(np.uint8), scale_channels(self._golden, now / then))
        answer = self._ask(filled)
        colour = np.exp(answer - _bias_terms(answer) @ self._bias)
        # The level comes from the means: that of the edges changes with focus and grain.
        gains: Array = colour * now.sum() / (then @ colour)
        return gains

    def _ask(self, small: Linear) -> Array:
        estimates = log_estimates(small, self._usable, self._model.grid)
        answer: Array = self._model.log_lights(estimates, self._estimates)[0]
        return answer

    def _shrink_mask(self, mask: Mask) -> Mask:
        return shrink(mask.view(np.uint8), self._model.grid.long_side) > 0


def _bias_terms(log_gains: Array) -> Array:
    """A quadratic with no constant, in the two tints."""
    red, blue = log_gains[..., 0], log_gains[..., 2]
    return np.array([red, blue, red * red, red * blue, blue * blue]).T
