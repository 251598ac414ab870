"""Finished runs, one file each, named after all that decides them. So a study resumes."""

import hashlib
import io
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from edge.storage import write_file
from trainer.studies.runs import Outcome


class RunStore:
    def __init__(self, folder: Path, *data: bytes) -> None:
        self._folder = folder
        self._data = hashlib.sha256(b"".join([version("inkwatch").encode(), *data])).hexdigest()

    def load(self, run: str) -> Outcome | None:
        """None for a run that is missing or damaged: it is done again."""
        try:
            with np.load(self._path(run)) as saved:
                return Outcome(saved["log_lights"], float(saved["seconds"]), saved["curve"])
        except (BadZipFile, EOFError, KeyError, OSError, ValueError):
            return None

    def save(self, run: str, outcome: Outcome) -> None:
        archive = io.BytesIO()
        np.savez(archive, **vars(outcome))
        write_file(self._path(run), archive.getvalue())

    def _path(self, run: str) -> Path:
        return self._folder / f"{hashlib.sha256((self._data + run).encode()).hexdigest()[:20]}.npz"
