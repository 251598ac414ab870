import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from edge.cameras.camera import CameraError
from edge.cameras.video import VideoCamera
from edge.cli import main
from edge.frames.files import read_frame
from edge.frames.frame import Encoding


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "line.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"FFV1"), 5, (32, 16))
    for level in (10, 20, 30):
        writer.write(np.full((16, 32, 3), (level, 100, 200), np.uint8))
    writer.release()
    return path


def test_frames_go_by_with_the_triggers_and_wrap(video):
    camera = VideoCamera(video)
    camera.connect()
    pixels = [camera.grab(n, Encoding.SRGB).frame.pixels[0, 0].tolist() for n in (0, 1, 3, 8)]
    assert pixels == [[level, 100, 200] for level in (10, 20, 10, 30)]


def test_what_is_no_video_gets_one_message(video, capfd):
    video.write_bytes(b"text")
    with pytest.raises(CameraError, match="not a video"):
        VideoCamera(video).connect()
    with pytest.raises(CameraError, match="no such video"):
        VideoCamera(video.with_name("other.avi")).connect()
    assert capfd.readouterr().err == ""


def test_grab_adds_files_and_overwrites_none(video):
    config, out = video.with_name("station.toml"), video.with_name("goldens")
    text = 'data_dir="d"\njob=1\nplc.port="p"\ncamera={source="video", path="line.avi"}'
    config.write_text(text, encoding="utf-8")
    command = ["grab", "--config", str(config), "--out", str(out), "--count", "2"]
    names = [name for _ in range(2) for name in CliRunner().invoke(main, command).stdout.split()]
    assert names == list(map(str, sorted(out.iterdir())))
    assert [read_frame(path).pixels[0, 0, 0] for path in sorted(out.iterdir())] == [10, 20, 10, 20]
