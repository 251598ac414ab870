import numpy as np
import pytest

from edge.cameras.camera import CameraError
from edge.cameras.folder import FolderCamera
from edge.frames.files import write_image
from edge.frames.frame import Encoding, FrameError


def put(folder, name, level):
    write_image(folder / name, np.full((16, 16, 3), level, np.uint8))


def level(camera, sequence):
    return camera.grab(sequence, Encoding.SRGB).frame.pixels[0, 0, 0]


@pytest.fixture
def camera(tmp_path):
    for name, value in (("c.png", 3), ("a.png", 1), ("b.bmp", 2)):
        put(tmp_path, name, value)
    (tmp_path / "notes.txt").touch()
    camera = FolderCamera(tmp_path)
    camera.connect()
    return camera


def test_files_play_by_name_and_wrap(camera):
    assert [level(camera, sequence) for sequence in range(7)] == [1, 2, 3, 1, 2, 3, 1]


def test_triggers_that_were_not_inspected_use_up_their_files(camera):
    assert [level(camera, sequence) for sequence in (1, 5, 6, 13)] == [2, 3, 1, 2]


def test_a_frame_is_read_at_its_trigger_in_the_jobs_encoding(camera, tmp_path):
    put(tmp_path, "a.png", 9)
    frame = camera.grab(0, Encoding.LINEAR).frame
    assert (frame.pixels[0, 0, 0], frame.encoding) == (9, Encoding.LINEAR)


def test_a_new_file_joins_on_the_next_lap(camera, tmp_path):
    put(tmp_path, "0.png", 9)
    assert [level(camera, sequence) for sequence in range(7)] == [1, 2, 3, 9, 1, 2, 3]


def test_an_unreadable_file_costs_only_its_own_part(camera, tmp_path):
    (tmp_path / "a.png").write_bytes(b"text")
    with pytest.raises(FrameError, match=r"a\.png"):
        level(camera, 0)
    assert level(camera, 1) == 2


def test_an_empty_or_missing_folder_is_a_lost_camera(tmp_path):
    with pytest.raises(CameraError, match="has no PNG"):
        FolderCamera(tmp_path).connect()
    with pytest.raises(CameraError, match="cannot be listed"):
        FolderCamera(tmp_path / "missing").connect()
