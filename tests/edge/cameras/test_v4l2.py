import time

import cv2
import pytest

from edge.cameras.camera import CameraError
from edge.cameras.frozen import LiveCamera
from edge.cameras.paced import PacedStream
from edge.cameras.settings import CameraSettings
from edge.cameras.v4l2 import V4l2Camera
from edge.frames.frame import Encoding
from tests.edge.cameras.webcam import Webcam, webcam_table


@pytest.fixture
def webcam():
    return Webcam()


@pytest.fixture
def camera(tmp_path, webcam):
    camera = LiveCamera(V4l2Camera(CameraSettings(**webcam_table(tmp_path)), lambda: webcam))
    camera.connect()
    return camera


def test_exposure_and_white_balance_are_fixed_in_the_drivers_units(camera, webcam):
    keys = ("AUTO_EXPOSURE", "EXPOSURE", "AUTO_WB", "WB_TEMPERATURE")
    assert [webcam.values[getattr(cv2, f"CAP_PROP_{key}")] for key in keys] == [1, 5, 0, 5000]


def test_a_setting_that_another_program_changes_is_noticed(camera, webcam):
    webcam.values[cv2.CAP_PROP_WB_TEMPERATURE] = 4000
    with pytest.raises(CameraError, match="white_balance_k was set to 5000, but is 4000"):
        camera.check()


def test_an_unplugged_camera_is_lost(camera, webcam):
    webcam.is_unplugged = True
    with pytest.raises(CameraError, match="gives no frames"):
        camera.grab(0, Encoding.SRGB)


def test_time_stamps_on_another_clock_are_refused(camera, webcam):
    webcam.get = lambda _: 1000 * time.time()
    with pytest.raises(CameraError, match="time stamps"):
        camera.grab(0, Encoding.SRGB)


@pytest.mark.parametrize("is_live", [True, False])
def test_a_slow_box_misses_frames_of_a_live_camera_only(camera, is_live):
    stream = PacedStream(camera, 100, is_live)
    stream.receive(1, Encoding.SRGB)
    time.sleep(0.05)
    assert (stream.receive(1, Encoding.SRGB).missed >= 4) == is_live


def test_opencv_itself_refuses_what_is_no_camera(tmp_path):
    settings = CameraSettings(**webcam_table(tmp_path))
    with pytest.raises(CameraError, match="not a V4L2 camera"):
        V4l2Camera(settings).connect()
    settings.path.unlink()
    with pytest.raises(CameraError, match="no such camera"):
        V4l2Camera(settings).connect()
