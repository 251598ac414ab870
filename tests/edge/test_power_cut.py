"""Saving a file, with the power or the disk failing at each step."""

import errno
import os
from pathlib import Path

import pytest

from edge.errors import InkwatchError
from edge.storage import write_file

OLD, NEW = b"job = 1\n", b"job = 2\n" * 5000


class Steps(list):
    """Notes each sync and rename, and fails at one of them."""

    fails_at = None

    def take(self, *step):
        if len(self) == self.fails_at:
            raise OSError(errno.EIO, "Input/output error")
        self.append(step)


@pytest.fixture
def steps(monkeypatch):
    steps, rename = Steps(), Path.replace

    def fsync(descriptor):
        status = os.fstat(descriptor)
        steps.take("sync", status.st_ino, status.st_size)

    def replace(draft, path):
        steps.take("rename")
        return rename(draft, path)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(Path, "replace", replace)
    return steps


def test_the_whole_content_is_on_the_disk_before_its_name_and_then_its_folder(tmp_path, steps):
    path = tmp_path / "data/jobs/job.toml"
    write_file(path, NEW)
    assert steps[-3:-1] == [("sync", path.stat().st_ino, len(NEW)), ("rename",)]
    assert steps[-1][:2] == ("sync", path.parent.stat().st_ino)
    parents = {tmp_path.stat().st_ino, (tmp_path / "data").stat().st_ino}
    assert {step[1] for step in steps[:-3]} == parents


@pytest.mark.parametrize(("step", "content"), [(0, OLD), (1, OLD), (2, NEW)], ids=["0", "1", "2"])
def test_a_failure_at_any_step_leaves_one_whole_file(tmp_path, steps, step, content):
    path = tmp_path / "state.toml"
    path.write_bytes(OLD)
    steps.fails_at = step
    with pytest.raises(InkwatchError, match=r"state\.toml: cannot be written: Input/output error"):
        write_file(path, NEW)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]
