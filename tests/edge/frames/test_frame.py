import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.frames.frame import Encoding, Frame, FrameError, Layout, reduce


@given(st.integers(16, 700), st.integers(16, 700), st.tuples(*[st.integers(0, 255)] * 3))
def test_reducing_keeps_shape_and_colour_at_any_size_and_depth(width, height, bgr):
    pixels = np.full((height, width, 3), bgr, np.uint8)
    small = reduce(Frame(pixels, Encoding.LINEAR), 100)
    assert max(small.shape[:2]) == min(100, max(width, height))
    assert np.abs(small - np.divide(bgr[::-1], 255)).max() < 1e-5
    deep = Frame(pixels.astype(np.uint16) * 257)
    assert np.abs(reduce(deep, 100) - reduce(Frame(pixels), 100)).max() < 1e-5


@pytest.mark.parametrize(
    ("layout", "red"),
    [(Layout.RGGB, (0, 0)), (Layout.GRBG, (0, 1)), (Layout.GBRG, (1, 0)), (Layout.BGGR, (1, 1))],
)
def test_pure_red_is_red_in_every_mosaic(layout, red):
    mosaic = np.zeros((64, 64), np.uint8)
    mosaic[red[0] :: 2, red[1] :: 2] = 255
    assert reduce(Frame(mosaic, layout=layout), 16)[8, 8].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (None, "not an array"),
        (np.zeros((32, 32, 3), np.float32), "8 or 16 bits"),
        (np.zeros((32, 32), np.uint8), "not a BGR frame"),
        (np.zeros((32, 32, 4), np.uint8), "not a BGR frame"),
        (np.zeros((0, 0, 3), np.uint8), "the least is 16"),
    ],
)
def test_what_is_no_frame_is_refused(pixels, cause):
    with pytest.raises(FrameError, match=cause):
        Frame(pixels)
