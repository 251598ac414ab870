"""A job as the service uses it."""

import hashlib
from pathlib import Path
from typing import Protocol

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.frames.frame import Encoding, Frame
from edge.inspection.measure import Measurement
from edge.inspection.pictures import delta_e_map
from edge.inspection.result import Result
from edge.jobs.folder import JOB_FILE, load_job
from edge.jobs.inspector import Inspector
from edge.settings import MAX_SETTINGS_BYTES
from edge.storage import read_file


class Job(Protocol):
    @property
    def encoding(self) -> Encoding: ...

    @property
    def version(self) -> int: ...

    def examine(self, frame: Frame, /) -> tuple[Result, Measurement | None]: ...

    def draw_map(self, result: Result, measurement: Measurement, /) -> Array: ...


class TaughtJob(Inspector):
    @classmethod
    def open(cls, folder: Path | str) -> "TaughtJob":
        return cls(load_job(Path(folder)))

    @property
    def version(self) -> int:
        return self.job.version

    def draw_map(self, result: Result, measurement: Measurement) -> Array:
        return delta_e_map(self.judge, result, measurement)


def stamp_of(folder: Path) -> tuple[str, int] | None:
    """It changes with every edit and lesson. The time tells a job taught from scratch again."""
    path = folder / JOB_FILE
    try:
        digest = hashlib.sha256(read_file(path, MAX_SETTINGS_BYTES)).hexdigest()
        return digest, path.stat().st_mtime_ns
    except (InkwatchError, OSError):
        return None
