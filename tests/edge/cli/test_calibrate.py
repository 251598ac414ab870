from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.calibration.record import read_calibration
from edge.colour.lab import rgb_to_lab
from edge.frames.files import write_image
from tests.simulated_line import STRAYS, Line


def corners_text(corners):
    return ",".join(f"{value:.0f}" for value in corners.ravel())


def test_a_calibration_gives_a_raw_camera_true_differences_in_other_lights(inkwatch):
    line = Line(3, raw=True)
    for number, stray in enumerate([None, *STRAYS]):
        frame, corners = line.shoot_chart(stray)
        write_image(Path(f"charts/{number}.png"), frame.pixels)
    write_image(Path("golden.png"), line.shoot().pixels)
    write_image(Path("good.png"), line.shoot(stray="A", share=0.3).pixels)
    write_image(Path("bad.png"), line.shoot(inks=line.wrong_ink(4)).pixels)
    done = inkwatch(
        "calibrate", "charts", "--linear", "--corners", corners_text(corners), "--out", "c"
    )
    assert (done.status, done.out.count("dE00 on average")) == (0, 4)
    readings = []
    for options in (["--calibration", "c"], ["--linear"]):
        assert inkwatch("teach", "golden.png", *options, "--out", "job").status == 0
        records = inkwatch("inspect", "job", "good.png", "bad.png", "--json").records
        readings.append([record["delta_e"] for record in records])
    (good, bad), (good_uncalibrated, _) = readings
    assert good < min(1, good_uncalibrated)
    assert bad == pytest.approx(4, abs=0.6)


@pytest.mark.parametrize("raw", [False, True])
def test_the_chart_is_found_upside_down(inkwatch, raw):
    frame, corners = Line(3, raw=raw).shoot_chart()
    write_image(Path("chart.png"), frame.pixels)
    write_image(Path("turned.png"), cv2.flip(frame.pixels, -1))
    flags = ["--linear"] * raw
    inkwatch("calibrate", "chart.png", "--corners", corners_text(corners), "--out", "given", *flags)
    assert inkwatch("calibrate", "turned.png", "--out", "found", *flags).status == 0
    given, found = (read_calibration(Path(name)) for name in ("given", "found"))
    assert np.array(found.to_xyz) == pytest.approx(np.array(given.to_xyz), abs=0.02)


def test_a_real_chart_is_found_and_its_greys_come_out_grey(inkwatch, shared_data):
    assert inkwatch("calibrate", shared_data / "chart-photos/14.jpg", "--out", "c").status == 0
    calibration = read_calibration(Path("c"))
    greys = rgb_to_lab(np.array(calibration.colours[19:23]), np.array(calibration.to_xyz))
    assert np.hypot(greys[:, 1], greys[:, 2]).max() < 6
    assert np.all(np.diff(greys[:, 0]) < -8)


@pytest.mark.parametrize(
    ("level", "change", "message"),
    [
        (1.8, lambda corners: corners, "is clipped"),
        (0.03, lambda corners: corners, "too dark"),
        (1, lambda corners: np.roll(corners, 2, axis=0), "misread"),
        (1, lambda corners: corners[[1, 0, 3, 2]], "misread"),
        (1, lambda corners: corners + np.array([38, 0]), "misread"),
        (1, lambda corners: corners[[0, 1, 3, 2]], "go round the chart"),
        (1, lambda corners: corners * 3, "outside the frame"),
    ],
)
def test_a_chart_that_is_clipped_or_misread_is_refused(inkwatch, level, change, message):
    frame, corners = Line(3).shoot_chart(level=level)
    write_image(Path("chart.png"), frame.pixels)
    done = inkwatch(
        "calibrate", "chart.png", "--corners", corners_text(change(corners)), "--out", "c"
    )
    assert (done.status, Path("c").exists()) == (2, False)
    assert message in done.err


@pytest.mark.parametrize(("raw", "advice"), [(True, "add --linear"), (False, "leave out --linear")])
def test_the_wrong_encoding_is_refused(inkwatch, raw, advice):
    frame, corners = Line(3, raw=raw).shoot_chart()
    write_image(Path("chart.png"), frame.pixels)
    options = ["--corners", corners_text(corners), *["--linear"] * (not raw)]
    assert advice in inkwatch("calibrate", "chart.png", *options, "--out", "c").err


def test_a_covered_patch_is_named(inkwatch):
    frame, corners = Line(3).shoot_chart()
    cv2.circle(frame.pixels, corners[1].astype(int), 36, (120, 140, 190), -1)
    write_image(Path("chart.png"), frame.pixels)
    done = inkwatch("calibrate", "chart.png", "--corners", corners_text(corners), "--out", "c")
    assert "patch 6 is off" in done.err


def test_a_picture_with_no_chart_is_refused(inkwatch):
    write_image(Path("label.png"), Line(1).shoot().pixels)
    assert "no ColorChecker was found" in inkwatch("calibrate", "label.png", "--out", "c").err
