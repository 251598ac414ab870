import pytest

from edge.colour.swatch import swatch


@pytest.mark.parametrize(
    ("lab", "expected"),
    [((100, 0, 0), "#ffffff"), ((50, 0, 0), "#777777"), ((54.29, 80.81, 69.89), "#ff0000")],
)
def test_known_colours(lab, expected):
    assert swatch(lab) == expected


def test_a_colour_beyond_srgb_is_clipped_and_does_not_wrap():
    assert swatch((95, -120, 110)) == "#00ff00"
