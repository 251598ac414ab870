"""Colour differences between Lab arrays, from a standard to a sample."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from edge.arrays import Array


class Difference(NamedTuple):
    """The total, and its signed parts in the same units: each divided by the formula's weight.

    A positive part means that the sample is lighter, more colourful, or at a greater hue angle.
    """

    delta_e: Array
    lightness: Array
    chroma: Array
    hue: Array


def ciede2000(standard: Array, sample: Array) -> Difference:
    """CIEDE2000 with kL = kC = kH = 1, in the symbols of Sharma, Wu and Dalal (2005)."""
    L1, a1, b1 = _axes(standard)
    L2, a2, b2 = _axes(sample)
    G = 0.5 * (1 - _vividness((np.hypot(a1, b1) + np.hypot(a2, b2)) / 2))
    C1, h1 = _polar((1 + G) * a1, b1)
    C2, h2 = _polar((1 + G) * a2, b2)
    dh = _hue_step(h1, h2)
    L, C, h = (L1 + L2) / 2, (C1 + C2) / 2, (h1 + dh / 2) % 360
    T = (
        1
        - 0.17 * _cos(h - 30)
        + 0.24 * _cos(2 * h)
        + 0.32 * _cos(3 * h + 6)
        - 0.20 * _cos(4 * h - 63)
    )
    dL = (L2 - L1) / (1 + 0.015 * (L - 50) ** 2 / np.sqrt(20 + (L - 50) ** 2))
    dC = (C2 - C1) / (1 + 0.045 * C)
    dH = _hue_distance(C1, C2, dh) / (1 + 0.015 * C * T)
    RT = -2 * _vividness(C) * np.sin(np.radians(60 * np.exp(-(((h - 275) / 25) ** 2))))
    return Difference(np.sqrt(dL**2 + dC**2 + dH**2 + RT * dC * dH), dL, dC, dH)


def cmc_2_1(standard: Array, sample: Array) -> Difference:
    """CMC(2:1), the textile trade's formula for acceptability. The standard sets the weights."""
    L1, a1, b1 = _axes(standard)
    L2, a2, b2 = _axes(sample)
    C1, h1 = _polar(a1, b1)
    C2, h2 = _polar(a2, b2)
    F = np.sqrt(C1**4 / (C1**4 + 1900))
    T = np.where(
        (h1 >= 164) & (h1 <= 345),
        0.56 + np.abs(0.2 * _cos(h1 + 168)),
        0.36 + np.abs(0.4 * _cos(h1 + 35)),
    )
    SL = np.where(L1 < 16, 0.511, 0.040975 * L1 / (1 + 0.01765 * L1))
    SC = 0.0638 * C1 / (1 + 0.0131 * C1) + 0.638
    dL = (L2 - L1) / (2 * SL)
    dC = (C2 - C1) / SC
    dH = _hue_distance(C1, C2, _hue_step(h1, h2)) / (SC * (F * T + 1 - F))
    return Difference(np.sqrt(dL**2 + dC**2 + dH**2), dL, dC, dH)


Formula = Literal["de2000", "cmc"]
FORMULAS: dict[Formula, Callable[[Array, Array], Difference]] = {
    "de2000": ciede2000,
    "cmc": cmc_2_1,
}


def _axes(lab: Array) -> tuple[Array, Array, Array]:
    return lab[..., 0], lab[..., 1], lab[..., 2]


def _polar(a: Array, b: Array) -> tuple[Array, Array]:
    return np.hypot(a, b), np.degrees(np.arctan2(b, a)) % 360


def _hue_step(h1: Array, h2: Array) -> Array:
    """The short way round, in degrees. Opposite hues do not wrap, even after rounding."""
    step = h2 - h1
    return np.where(np.abs(step) > 180 + 1e-9, step - np.copysign(360, step), step)


def _hue_distance(C1: Array, C2: Array, dh: Array) -> Array:
    distance: Array = 2 * np.sqrt(C1 * C2) * np.sin(np.radians(dh / 2))
    return distance


def _vividness(C: Array) -> Array:
    vividness: Array = np.sqrt(C**7 / (C**7 + 25.0**7))
    return vividness


def _cos(degrees: Array) -> Array:
    cosine: Array = np.cos(np.radians(degrees))
    return cosine
