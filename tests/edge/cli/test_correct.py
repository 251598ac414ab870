from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

from edge.colour.srgb import decode_srgb
from edge.frames.frame import Encoding, Frame
from edge.light.von_kries import angle_between

SCENE = (0.7 * decode_srgb(data.astronaut()[::2, ::2] / 255)).astype(np.float32)
WARM = np.array([1.25, 0.95, 0.6], np.float32)


def save(name, scene, encoding=Encoding.SRGB, dtype=np.uint8):
    Path(name).parent.mkdir(exist_ok=True)
    cv2.imwrite(name, Frame.from_linear(scene, encoding, dtype).pixels)


def test_the_blind_estimate_follows_the_light_and_writes_nothing(inkwatch):
    save("plain.png", SCENE)
    save("warm.png", SCENE * WARM)
    done = inkwatch("correct", "./plain.png", "warm.png", "--json")
    assert [record["file"] for record in done.records] == ["./plain.png", "warm.png"]
    plain, warm = (np.array(record["illuminant"]) for record in done.records)
    assert warm.sum() == pytest.approx(1)
    assert angle_between(warm / plain, WARM) < angle_between(np.ones(3), WARM) / 4
    assert len(list(Path().iterdir())) == 2


@pytest.mark.parametrize(("flags", "dtype"), [([], np.uint8), (["--linear"], np.uint16)])
def test_a_golden_gives_the_gains_and_its_own_picture_back(inkwatch, flags, dtype):
    save("golden.png", SCENE, Encoding.of(bool(flags)), dtype)
    save("warm.tif", SCENE * WARM, Encoding.of(bool(flags)), dtype)
    done = inkwatch("correct", "warm.tif", "--golden", "golden.png", "--out", "o", "--json", *flags)
    assert done.records[0]["gains"] == pytest.approx(WARM, rel=0.01)
    assert done.records[0]["delta_e"] < 0.5
    golden, corrected = (cv2.imread(n, cv2.IMREAD_UNCHANGED) for n in ("golden.png", "o/warm.tif"))
    assert corrected.dtype == dtype
    assert cv2.absdiff(golden, corrected).mean() < 0.004 * np.iinfo(dtype).max


@pytest.mark.parametrize("out", [".", "new/..", "link"])
def test_an_input_is_never_overwritten(inkwatch, out):
    save("a.png", SCENE * WARM)
    Path("link").symlink_to(".")
    before = Path("a.png").read_bytes()
    done = inkwatch("correct", "a.png", "--out", out)
    assert (done.status, Path("a.png").read_bytes()) == (2, before)
    assert "overwrite an input" in done.err


def test_a_pictures_name_is_not_made_into_a_folder(inkwatch):
    save("a.png", SCENE)
    done = inkwatch("correct", "a.png", "--out", "fixed.png")
    assert (done.status, Path("fixed.png").exists()) == (2, False)


def test_inputs_of_one_name_each_get_a_picture(inkwatch):
    save("early/a.png", SCENE)
    save("late/a.png", SCENE * WARM)
    assert inkwatch("correct", "early", "late", "--out", "o").status == 0
    assert sorted(path.name for path in Path("o").iterdir()) == ["a-2.png", "a.png"]


def test_a_bad_picture_is_named_and_the_others_go_on(inkwatch):
    save("good.png", SCENE)
    save("black.png", 0 * SCENE)
    done = inkwatch("correct", "gone.png", "black.png", "good.png", "--json")
    assert done.status == 2
    assert ["illuminant" in record for record in done.records] == [False, False, True]
    assert "gone.png: no such file" in done.err
    assert "black.png: the picture is black" in done.err


@pytest.mark.parametrize(
    ("source", "kept", "message"),
    [("blind", 0, "damaged"), ("blind", 0.5, "damaged"), ("relative", 1, "a relative model")],
)
def test_a_damaged_or_wrong_model_gets_one_message(inkwatch, capfd, source, kept, message):
    content = (Path(__file__).parents[3] / "models" / f"{source}.onnx").read_bytes()
    Path("m.onnx").write_bytes(content[: int(kept * len(content))])
    save("a.png", SCENE)
    done = inkwatch("correct", "a.png", "--model", "m.onnx")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert capfd.readouterr() == ("", "")
