import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.cameras.pixel_formats import PIXEL_FORMATS, developed, mosaic, unpack
from edge.frames.files import read_frame, write_image
from edge.frames.frame import Encoding, Frame, FrameError, Layout, reduce

# Row and column of red in the top left cell, from GenICam's Pixel Format Naming Convention.
RED_SITES = {"RG": (0, 0), "GR": (0, 1), "GB": (1, 0), "BG": (1, 1)}


def from_wire(values, name):
    kind = PIXEL_FORMATS[name]
    data = np.frombuffer(values.astype("u1" if kind.bits == 8 else "<u2").tobytes(), np.uint8)
    frame = unpack(data, values.shape[1::-1], kind, Encoding.LINEAR)
    assert not np.shares_memory(frame.pixels, data)
    return frame


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("pattern", RED_SITES)
def test_pure_red_is_red_at_full_scale_in_every_mosaic(pattern, bits):
    values, (row, column) = np.zeros((32, 32)), RED_SITES[pattern]
    values[row::2, column::2] = 2**bits - 1
    frame = from_wire(values, f"Bayer{pattern}{bits}")
    assert (reduce(frame, 8) == (1, 0, 0)).all()
    assert (developed(frame).pixels == (0, 0, np.iinfo(frame.pixels.dtype).max)).all()


@pytest.mark.parametrize(
    ("name", "pixel"), [("RGB8", (255, 51, 0)), ("BGR8", (0, 51, 255)), ("RGB12", (4095, 819, 0))]
)
def test_orange_is_orange_in_every_order(name, pixel):
    frame = from_wire(np.full((16, 16, 3), pixel), name)
    assert reduce(frame, 8)[0, 0] == pytest.approx((1, 0.2, 0), abs=1e-4)


def test_a_short_buffer_is_refused():
    with pytest.raises(FrameError, match="has 256 bytes of 512"):
        unpack(np.zeros(256, np.uint8), (16, 16), PIXEL_FORMATS["BayerRG12"], Encoding.SRGB)


@given(
    name=st.sampled_from([name for name in PIXEL_FORMATS if name.startswith("Bayer")]),
    scale=st.integers(2, 5),
    seed=st.integers(0, 99),
)
def test_a_saved_mosaic_measures_as_the_live_one_does(tmp_path_factory, name, scale, seed):
    shape = 18 * scale, 24 * scale
    values = np.random.default_rng(seed).integers(2 ** PIXEL_FORMATS[name].bits, size=shape)
    live, path = from_wire(values, name), tmp_path_factory.getbasetemp() / "mosaic.png"
    write_image(path, developed(live).pixels)
    saved = read_frame(path, Encoding.LINEAR)
    assert saved.size == live.size
    codes = (reduce(saved, 24) - reduce(live, 24)) * np.iinfo(live.pixels.dtype).max
    # The two greens are averaged before the halving or after it, which rounds differently.
    assert (np.abs(codes).round().max(axis=(0, 1)) <= (0, 1, 0)).all()


@pytest.mark.parametrize("layout", Layout)
def test_a_mosaic_made_of_a_flat_colour_develops_to_it(layout):
    flat = Frame(np.full((32, 32, 3), (10, 100, 200), np.uint8))
    made = mosaic(flat, layout)
    assert made.layout is layout
    assert (developed(made).pixels == flat.pixels).all()
