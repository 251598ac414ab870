"""A substrate and five inks as spectra, and what they truly measure."""

from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Array
from edge.colour.difference import ciede2000
from edge.colour.lab import xyz_to_lab
from edge.synthetic.artwork import BLACK, INKS
from edge.synthetic.press import SURFACE_REFLECTION, overprint_reflectances, print_artwork
from trainer.simulator.cameras import Camera
from trainer.simulator.spectra import Spectrum, bell, chart, rise, xyz_under_d50

_MAX_FILM_RATIO = 3.0  # A film is sought from a third to three times the right one.


@dataclass(frozen=True, eq=False)
class InkSet:
    substrate: Spectrum
    densities: Spectrum  # One row for each of INKS.

    def at_strengths(self, strengths: Array) -> "InkSet":
        """With each ink's film scaled; 1 leaves it as it is."""
        return replace(self, densities=self.densities * strengths[:, None])

    def contaminated(self, ink: int, other: int, share: float) -> "InkSet":
        """With some of another ink carried into one, which turns its hue."""
        densities = self.densities.copy()
        densities[ink] += share * (densities[other] - densities[ink])
        return replace(self, densities=densities)

    def palette(self, camera: Camera, lamp: Spectrum) -> Array:
        """For `print_artwork`, in the sensor's RGB: `camera.develop` finishes the picture."""
        return camera.sense(overprint_reflectances(self.substrate, self.densities), lamp)

    def true_lab(self, coverages: Array) -> Array:
        """What a spectrophotometer reads under D50 for ... x len(INKS) coverages."""
        overprints = overprint_reflectances(self.substrate, self.densities)
        reflectances = print_artwork(coverages.reshape(1, -1, len(INKS)), overprints)
        return xyz_to_lab(xyz_under_d50(reflectances)).reshape(*coverages.shape[:-1], 3)

    def strength_for(self, ink: int, delta_e: float, thicker: bool) -> float:
        """The film that puts an ink's solid `delta_e` off, or as near to that as a film can."""
        films = np.geomspace(1, _MAX_FILM_RATIO if thicker else 1 / _MAX_FILM_RATIO, 40)
        solids = SURFACE_REFLECTION + self.substrate * 10 ** -np.outer(films, self.densities[ink])
        labs = xyz_to_lab(xyz_under_d50(solids))
        differences = np.maximum.accumulate(ciede2000(labs[0], labs).delta_e)
        return float(np.interp(delta_e, differences, films))


def draw_inks(rng: np.random.Generator) -> InkSet:
    """Process inks and a spot ink, mostly on white stock, sometimes on cream or brown board."""
    vary = rng.uniform
    cyan = rise(vary(545, 575), vary(16, 26)) + 0.06 + vary(0.05, 0.25) * rise(420, -15)
    magenta = bell(vary(530, 550), vary(36, 48)) * rise(vary(585, 600), -8) + 0.03
    magenta += vary(0.25, 0.5) * rise(480, -20)
    yellow = rise(vary(485, 505), -vary(8, 14)) + 0.015
    black = 1.15 + vary(0, 0.1) * rise(550, -60)
    densities = np.array([cyan, magenta, yellow, black, _draw_dye(rng)])
    return InkSet(_draw_substrate(rng), densities * vary(1.0, 1.6, (len(INKS), 1)))


def draw_pigments(rng: np.random.Generator) -> InkSet:
    """Inks the colours of skin, leaves, wood and sky, which do not average to grey."""
    inks = draw_inks(rng)
    densities = inks.densities.copy()
    densities[:BLACK] = [-np.log10(draw_surface(rng)) * rng.uniform(0.6, 1.3) for _ in range(BLACK)]
    return replace(inks, densities=densities)


def draw_surface(rng: np.random.Generator) -> Spectrum:
    """A reflectance such as everyday things have. Most of those are browns."""
    if rng.random() < 0.5:
        depth = rng.uniform(0.2, 1.3)
        brown: Spectrum = 10 ** -(0.15 + depth * rise(rng.uniform(530, 600), -rng.uniform(25, 60)))
        return brown
    blend: Spectrum = rng.dirichlet(np.full(len(chart()), 0.08)) @ chart()
    return blend


def _draw_dye(rng: np.random.Generator) -> Spectrum:
    """Absorbs the short waves (orange, red), the long (blue), both (green) or neither (violet)."""
    short = rise(rng.uniform(500, 600), -rng.uniform(8, 18))
    long = rise(rng.uniform(480, 560), rng.uniform(12, 25))
    ends = 1 - bell(rng.uniform(495, 545), rng.uniform(25, 45))
    middle = bell(rng.uniform(540, 585), rng.uniform(35, 55))
    dye: Spectrum = (short, short, long, ends, middle)[rng.integers(5)] + rng.uniform(0.02, 0.2)
    return dye


def _draw_substrate(rng: np.random.Generator) -> Spectrum:
    if rng.random() < 0.1:
        return rng.uniform(0.5, 0.85) * (1 - rng.uniform(0.1, 0.6) * rise(540, -50))
    # Fibres absorb some blue, and brighteners give it back.
    return rng.uniform(0.78, 0.88) * (1 + rng.uniform(-0.1, 0.07) * bell(430, 45))
