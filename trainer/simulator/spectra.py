"""The bands that all spectra share, shapes to build spectra from, and colour-science's tables."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Array
from edge.colour.lab import D50_WHITE

# On import it warns of plotting libraries that we do not use, and changes how numpy prints.
with warnings.catch_warnings(action="ignore"), np.printoptions():
    import colour

# Nanometres, in the steps of the CIE's lamp tables.
WAVELENGTHS: NDArray[np.float64] = np.arange(380.0, 731.0, 5.0)

Spectrum = Array  # One value per wavelength, along the last axis.


def bell(peak: float, width: float) -> Spectrum:
    return np.exp(-0.5 * ((WAVELENGTHS - peak) / width) ** 2)


def rise(middle: float, width: float) -> Spectrum:
    """From 0 to 1 towards the red; a negative width falls."""
    step: Spectrum = 1 / (1 + np.exp((middle - WAVELENGTHS) / width))
    return step


@cache
def observer() -> Array:
    """The CIE 1931 colour matching functions: bands x 3."""
    return _resample(colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]).T


@cache
def illuminant(name: str) -> Spectrum:
    return _resample(colour.SDS_ILLUMINANTS[name]).ravel()


@cache
def daylight(kelvin: int) -> Spectrum:
    chromaticity = colour.temperature.CCT_to_xy_CIE_D(kelvin)
    return _resample(colour.sd_CIE_illuminant_D_series(chromaticity)).ravel()


def black_body(kelvin: float) -> Spectrum:
    return np.asarray(colour.colorimetry.planck_law(WAVELENGTHS * 1e-9, kelvin))


@cache
def measured_sensor() -> Array:
    """The sensitivities of a Nikon D5100, as the NPL measured them: bands x 3."""
    return _resample(colour.MSDS_CAMERA_SENSITIVITIES["Nikon 5100 (NPL)"]).T


@cache
def chart() -> Spectrum:
    """The reflectances of the ColorChecker's 24 patches, many of which mimic natural things."""
    patches = colour.SDS_COLOURCHECKERS["BabelColor Average"].values()
    return np.concatenate([_resample(patch) for patch in patches])


def xyz_under_d50(reflectances: Spectrum) -> Array:
    weights = illuminant("D50")[:, None] * observer()
    xyz: Array = reflectances @ (weights * D50_WHITE / weights.sum(axis=0))
    return xyz


def _resample(table: Any) -> Array:
    columns = table.values.reshape(len(table.wavelengths), -1).T
    return np.array([np.interp(WAVELENGTHS, table.wavelengths, column) for column in columns])
