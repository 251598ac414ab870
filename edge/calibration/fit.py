"""From chart readings to a calibration."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Array
from edge.calibration.chart import ChartReading
from edge.calibration.record import Calibration, ChartShot
from edge.colour.difference import ciede2000
from edge.colour.lab import lab_to_xyz, rgb_to_lab
from edge.errors import InkwatchError
from edge.frames.frame import Encoding

# CIELAB under D50 of the ColorChecker Classic: the maker's figures of 2005.
CHART_LAB = np.array(
    [
        [37.99, 13.56, 14.05],
        [65.71, 18.14, 17.81],
        [49.93, -4.91, -21.94],
        [43.14, -13.10, 21.88],
        [55.11, 8.84, -25.41],
        [70.72, -33.39, -0.23],
        [62.66, 36.07, 57.07],
        [40.01, 10.42, -45.99],
        [51.13, 48.24, 16.25],
        [30.33, 23.00, -21.61],
        [72.53, -23.69, 57.26],
        [71.94, 19.37, 67.85],
        [28.77, 14.18, -50.31],
        [55.26, -38.32, 31.35],
        [42.11, 53.38, 28.19],
        [81.73, 4.04, 79.84],
        [51.94, 50.00, -14.58],
        [51.04, -28.65, -28.65],
        [96.54, -0.46, 1.16],
        [81.26, -0.64, -0.37],
        [66.76, -0.72, -0.53],
        [50.86, -0.14, -0.29],
        [35.65, -0.43, -1.24],
        [20.48, -0.07, -0.99],
    ]
)
# Mean dE00 of a fit. An industrial camera gives 1 to 3, a phone with its tone curve 6 to 9, and a
# chart that is read turned or one patch off more than 15.
POOR_FIT = 4.0
MAX_MEAN_ERROR = 10.0
# A patch that is off by both of these is covered or stained.
ODD_PATCH, ODD_PATCH_OVER_MEAN = 12.0, 4.0
# The power that links the greys' readings to their reflectances is 1, but 0.45 or 2.2 when linear
# and sRGB frames are mistaken for each other.
GREY_POWER_RANGE = (0.65, 1.7)
_GREY_RAMP = slice(18, 23)
_GREYS = slice(19, 22)  # Patches 20 to 22, whose spectra are the flattest.
_CHART_XYZ = lab_to_xyz(CHART_LAB)


def fit_matrix(reading: ChartReading) -> tuple[Array, Array]:
    """The matrix from the camera's RGB to XYZ, and each patch's dE00. Refuses a misread chart."""
    colours = reading.evenly_lit
    # Least squares in Lab, linearised at each patch: an error in a dark patch shows far more.
    step = 1e-5
    slopes = (
        rgb_to_lab(_CHART_XYZ[:, None] + step * np.eye(3), np.eye(3)) - CHART_LAB[:, None]
    ) / step
    slopes[..., 1:] /= 1 + 0.03 * np.hypot(*CHART_LAB[:, 1:].T)[:, None, None]
    design = np.einsum("pxl,pc->plxc", slopes, colours).reshape(-1, 9)
    target = np.einsum("pxl,px->pl", slopes, _CHART_XYZ).ravel()
    to_xyz = np.linalg.lstsq(design, target, rcond=None)[0].reshape(3, 3)
    errors = ciede2000(CHART_LAB, rgb_to_lab(colours, to_xyz)).delta_e
    _check_fit(colours, errors)
    return to_xyz, errors


def calibration_from(readings: Sequence[ChartReading], encoding: Encoding) -> Calibration:
    """The first reading is under the station's own lamp."""
    lamp, *others = readings
    to_xyz, errors = fit_matrix(lamp)
    greys = lamp.evenly_lit[_GREYS].sum(axis=0)
    return Calibration(
        encoding=encoding,
        to_xyz=to_xyz.tolist(),
        mean_delta_e=errors.mean(),
        max_delta_e=errors.max(),
        colours=lamp.evenly_lit.tolist(),
        other_lights=tuple(
            ChartShot(
                colours=other.colours.tolist(),
                gains=(other.shading * other.evenly_lit[_GREYS].sum(axis=0) / greys).tolist(),
                slope=(other.slope - lamp.slope).tolist(),
            )
            for other in others
        ),
    )


def _check_fit(colours: Array, errors: Array) -> None:
    ramp = np.log(np.maximum(colours[_GREY_RAMP].sum(axis=1), 1e-6))
    power = np.polyfit(np.log(_CHART_XYZ[_GREY_RAMP, 1]), ramp, 1)[0]
    if np.all(np.diff(ramp) < 0) and not GREY_POWER_RANGE[0] <= power <= GREY_POWER_RANGE[1]:
        advice = "leave out --linear" if power < 1 else "add --linear"
        raise InkwatchError(
            f"the chart is misread: its greys have a gamma of {power:.2f}, not 1;"
            f" {advice}, or turn off the camera's tone curve"
        )
    if not errors.mean() <= MAX_MEAN_ERROR:
        raise InkwatchError(
            f"the chart is misread: its patches are off by {errors.mean():.1f} dE00 on average."
            " The corners are patches 1 (brown), 6, 24 (black) and 19 (white)"
        )
    if errors.max() > max(ODD_PATCH, ODD_PATCH_OVER_MEAN * errors.mean()):
        raise InkwatchError(
            f"the chart is misread: patch {errors.argmax() + 1} is off by {errors.max():.1f} dE00;"
            " see that it is clean and not covered"
        )
