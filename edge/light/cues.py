"""Further estimates of the light, from the pixels that say most about it.

Like a Grey-Edge estimate, each is an RGB that is multiplied by g when the picture is. They sort the
pixels, so they cost more than Grey-Edge does, and a model asks for them through its grid.
"""

import cv2
import numpy as np

from edge.arrays import Array, Linear, Mask

# Shares of the pixels, and sides in pixels. Each series spans its useful range in even ratios.
QUANTILES = (0.03, 0.15, 0.5, 0.75, 0.9, 0.97)
GLINT_SHARES = (0.003, 0.02, 0.1)
PEAK_SHARES = (0.005, 0.05)
GREY_SHARES = (0.005, 0.03, 0.15)
BRIGHT_GREY_SHARES = (0.01, 0.08)
PATCH_SIDES = (3, 7, 15)
CUE_COUNT = sum(
    map(len, (QUANTILES, GLINT_SHARES, PEAK_SHARES, GREY_SHARES, BRIGHT_GREY_SHARES, PATCH_SIDES))
)
DARK_FLOOR = 1e-2  # Share of a channel's mean that is added to it, so that black has a logarithm.
CONTRAST_FLOOR = 1e-3  # In the log of a channel: less than one 8-bit step makes.


def cues(image: Linear, usable: Mask) -> Array:
    """CUE_COUNT x 3 estimates, for a picture whose usable pixels have a mean of 1 per channel."""
    where = np.flatnonzero(usable)
    image = np.maximum(image, 0) + np.float32(DARK_FLOOR)
    logs = np.log(image)

    def pick(plane: Array) -> Array:
        return plane.reshape(usable.size, *plane.shape[2:]).take(where, axis=0)

    colours, detail, contrast = pick(image), pick(image - _blur(image)), logs - _blur(logs)
    brightness, rise = _grey(pick(logs)), _grey(contrast)
    # On a grey surface all channels have the same contrast (Yang, Gao and Li, 2015).
    tint = np.sqrt(3 * _grey(np.square(contrast - rise[..., None])))
    mask = usable.astype(np.float32)
    greyness = np.log(
        (pick(_blur(np.abs(rise) * mask)) + CONTRAST_FLOOR)
        / (pick(_blur(tint * mask)) + CONTRAST_FLOOR)
    )
    masked = image * mask[..., None]
    patches = (cv2.dilate(masked, np.ones((side, side), np.uint8)) for side in PATCH_SIDES)
    return np.vstack(
        [
            np.sort(colours.T)[:, _counts(QUANTILES, len(where)) - 1].T,
            # What a glint adds to its surroundings has the colour of the light.
            _top_means(np.abs(detail), _grey(detail), GLINT_SHARES),
            _top_means(colours, pick(rise), PEAK_SHARES),
            _top_means(colours / _grey(colours)[:, None], greyness, GREY_SHARES),
            _top_means(colours, greyness + brightness, BRIGHT_GREY_SHARES),
            [cv2.mean(patch, usable.view(np.uint8))[:3] for patch in patches],
        ]
    )


def _blur(image: Array) -> Array:
    return cv2.blur(image, (3, 3))


def _grey(colours: Array) -> Array:
    mean: Array = (colours[..., 0] + colours[..., 1] + colours[..., 2]) / 3
    return mean


def _counts(shares: tuple[float, ...], total: int) -> Array:
    counts: Array = np.maximum(1, np.multiply(shares, total).astype(int))
    return counts


def _top_means(colours: Array, scores: Array, shares: tuple[float, ...]) -> Array:
    """For each share, the mean colour of the pixels with the highest scores."""
    counts = _counts(shares, len(scores))
    top = np.argpartition(scores, -counts[-1])[-counts[-1] :]
    ranked = colours[top[np.argsort(-scores[top])]]
    means: Array = ranked.cumsum(axis=0, dtype=np.float64)[counts - 1] / counts[:, None]
    return means
