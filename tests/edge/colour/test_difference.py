import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import color

from edge.colour.difference import ciede2000, cmc_2_1
from edge.colour.lab import lab_slopes, lab_to_xyz, rgb_to_lab, xyz_to_lab
from edge.colour.srgb import SRGB_TO_XYZ, decode_srgb, encode_srgb

labs = st.tuples(st.floats(1, 100), st.floats(-100, 100), st.floats(-100, 100)).map(np.array)


def test_all_of_sharmas_pairs(shared_data):
    table = np.loadtxt(shared_data / "ciede2000-sharma.txt")
    first, second, published = table[:, 2:5], table[:, 17:20], table[:, 15]
    assert len(table) == 34
    assert ciede2000(first, second).delta_e == pytest.approx(published, abs=1e-4)
    assert ciede2000(second, first).delta_e == pytest.approx(published, abs=1e-4)


def test_both_formulas_agree_with_scikit_image():
    first, second = np.random.default_rng(0).uniform((1, -90, -90), (100, 90, 90), (2, 2000, 3))
    assert ciede2000(first, second).delta_e == pytest.approx(color.deltaE_ciede2000(first, second))
    assert cmc_2_1(first, second).delta_e == pytest.approx(color.deltaE_cmc(first, second, kL=2))


@pytest.mark.parametrize("formula", [ciede2000, cmc_2_1])
@pytest.mark.parametrize(
    ("sample", "signs"),
    [((52, 40, 0), (1, 0, 0)), ((50, 36, 0), (0, -1, 0)), ((50, 40, -0.01), (0, 0, -1))],
)
def test_the_parts_are_signed_from_standard_to_sample(formula, sample, signs):
    parts = formula(np.array([50.0, 40, 0]), np.array(sample, float))[1:]
    assert tuple(np.sign(np.round(parts, 4))) == signs


@given(labs, labs)
def test_ciede2000_is_symmetric_and_zero_on_itself(first, second):
    assert ciede2000(first, first).delta_e == 0
    assert ciede2000(first, second).delta_e == pytest.approx(ciede2000(second, first).delta_e)


@given(labs)
def test_lab_goes_there_and_back(lab):
    assert xyz_to_lab(lab_to_xyz(lab)) == pytest.approx(lab, abs=1e-6)


def test_lab_agrees_with_scikit_image():
    xyz = np.random.default_rng(0).uniform(0, 1, (500, 3)) ** 3
    assert xyz_to_lab(xyz) == pytest.approx(color.xyz2lab(xyz, "D50"), abs=0.02)


def test_lab_slopes_are_what_a_small_step_gives():
    rgb, step = np.random.default_rng(0).uniform(0, 1, (500, 3)) ** 4, 1e-8
    lab = rgb_to_lab(rgb, SRGB_TO_XYZ)
    moved = np.stack([rgb_to_lab(rgb + step * axis, SRGB_TO_XYZ) for axis in np.eye(3)], axis=1)
    expected = np.linalg.norm(moved - lab[:, None], axis=2) / step
    assert lab_slopes(lab, SRGB_TO_XYZ) == pytest.approx(expected, rel=1e-4)


def test_the_srgb_curve():
    assert decode_srgb(np.array([0, 10, 128, 255]) / 255) == pytest.approx(
        [0, 0.0030353, 0.2158605, 1], abs=1e-6
    )
    codes = np.linspace(0, 1, 256)
    assert encode_srgb(decode_srgb(codes)) == pytest.approx(codes)
