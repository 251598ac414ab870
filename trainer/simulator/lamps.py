"""Lamps as spectra, all of the same luminance."""

import numpy as np

from trainer.simulator.spectra import (
    WAVELENGTHS,
    Spectrum,
    black_body,
    daylight,
    illuminant,
    observer,
)

FLUORESCENTS = tuple(f"FL{number}" for number in range(1, 13))
LEDS = ("LED-B1", "LED-B2", "LED-B3", "LED-B4", "LED-B5", "LED-BH1", "LED-V1", "LED-V2")
DAYLIGHT_KELVINS = (4000, 4500, 5000, 5500, 6000, 6500, 7000, 7500, 8500, 10_000, 12_000)
_SECOND_RADIATION_CONSTANT = 14.388  # Nanometres per mired.


def standard_lamp(name: str) -> Spectrum:
    """A CIE illuminant, such as "A", "D65", "FL11" or "LED-B3"."""
    return _at_unit_luminance(illuminant(name))


def draw_lamp(rng: np.random.Generator) -> Spectrum:
    """Daylight, a filament, an LED or a fluorescent tube."""
    family = rng.choice(["daylight", "filament", "led", "tube"], p=[0.35, 0.2, 0.3, 0.15])
    if family == "daylight":
        return _at_unit_luminance(daylight(int(rng.choice(DAYLIGHT_KELVINS))))
    if family == "filament":
        return _at_unit_luminance(black_body(rng.uniform(2500, 3600)))
    return standard_lamp(str(rng.choice(LEDS if family == "led" else FLUORESCENTS)))


def mix(lamp: Spectrum, other: Spectrum, share: float) -> Spectrum:
    """Both lamps, with `share` of the light from the other."""
    mixed: Spectrum = (1 - share) * lamp + share * other
    return mixed


def warm(lamp: Spectrum, mireds: float) -> Spectrum:
    """The lamp tilted as a filament's spectrum is when it cools. Negative mireds make it bluer."""
    return _at_unit_luminance(lamp * np.exp(-_SECOND_RADIATION_CONSTANT * mireds / WAVELENGTHS))


def _at_unit_luminance(power: Spectrum) -> Spectrum:
    lamp: Spectrum = power / (power @ observer()[:, 1])
    return lamp
