import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.colour.difference import ciede2000
from edge.colour.lab import rgb_to_lab, xyz_to_lab
from edge.colour.srgb import SRGB_TO_XYZ
from edge.frames.frame import reduce
from edge.light.von_kries import angle_between
from edge.synthetic.artwork import INKS
from edge.synthetic.scene import Pose
from trainer.simulator.cameras import draw_camera
from trainer.simulator.dataset import SCENES, write_dataset
from trainer.simulator.inks import InkSet, draw_inks
from trainer.simulator.lamps import draw_lamp, standard_lamp, warm
from trainer.simulator.shots import Lighting, View, photograph
from trainer.simulator.spectra import WAVELENGTHS, black_body, chart, observer, xyz_under_d50

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
SOLIDS = np.eye(len(INKS))


def chromaticity(lamp):
    xyz = lamp @ observer()
    return xyz[:2] / xyz.sum()


@pytest.mark.parametrize(
    ("name", "xy"), [("A", (0.4476, 0.4074)), ("D65", (0.3127, 0.3290)), ("FL11", (0.3805, 0.3769))]
)
def test_lamps_have_their_published_chromaticities(name, xy):
    np.testing.assert_allclose(chromaticity(standard_lamp(name)), xy, atol=5e-4)


def test_warming_a_filament_follows_planck():
    warmed = warm(black_body(1e6 / 320), 30)
    np.testing.assert_allclose(chromaticity(warmed), chromaticity(black_body(1e6 / 350)), atol=2e-4)


@given(generators)
def test_a_developed_camera_is_near_srgb(rng):
    lamp = standard_lamp("D50")
    camera = draw_camera(rng, lamp, developed=True)
    seen = rgb_to_lab(camera.sense(chart(), lamp) @ camera.matrix.T, SRGB_TO_XYZ)
    np.testing.assert_allclose(camera.light(lamp), 1)
    assert ciede2000(xyz_to_lab(xyz_under_d50(chart())), seen).delta_e.mean() < 3


@given(generators, st.booleans(), st.booleans())
def test_the_label_is_the_colour_of_a_white_sheet_in_the_frame(rng, developed, uneven):
    camera = draw_camera(rng, standard_lamp("FL2"), developed)
    white = InkSet(np.full(len(WAVELENGTHS), 0.7), draw_inks(rng).densities)
    lighting = Lighting(draw_lamp(rng), draw_lamp(rng) if uneven else None, rng.uniform(0, 6))
    blank = np.zeros((32, 32, len(INKS)), np.float32)
    frame = photograph(rng, View(camera, (32, 32)), blank, white, lighting, Pose(), exposure=0.5)
    assert angle_between(reduce(frame, 32).mean(axis=(0, 1)), camera.light(lighting.mean)) < 0.2


@given(generators)
def test_process_inks_have_their_hues(rng):
    lab = draw_inks(rng).true_lab(SOLIDS)
    cyan, magenta, yellow = np.degrees(np.arctan2(lab[:3, 2], lab[:3, 1]))
    assert -175 < cyan < -90
    assert -35 < magenta < 40
    assert 80 < yellow < 110
    assert lab[3, 0] < 35


@given(generators, st.integers(0, len(INKS) - 1), st.floats(1, 5))
def test_a_film_is_found_for_a_given_difference(rng, ink, delta_e):
    inks = draw_inks(rng)
    strengths = np.ones(len(INKS))
    strengths[ink] = inks.strength_for(ink, delta_e, thicker=False)
    found = ciede2000(inks.true_lab(SOLIDS), inks.at_strengths(strengths).true_lab(SOLIDS)).delta_e
    np.testing.assert_allclose(found, delta_e * SOLIDS[ink], atol=0.02)


@pytest.mark.parametrize("scenes", SCENES)
def test_a_seed_fixes_the_dataset(tmp_path, scenes):
    def files(name, seed):
        write_dataset(tmp_path / name, SCENES[scenes], designs=3, frames=2, seed=seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    first = files("first", 1)
    assert len(first) == 7
    assert files("again", 1) == first != files("other", 2)
