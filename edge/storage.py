"""Reading and writing whole files. After a power cut a file is the old one or the new one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from edge.errors import InkwatchError


def read_file(path: Path, max_bytes: int) -> bytes:
    with reading(path, max_bytes) as file:
        return file.read()


@contextmanager
def reading(path: Path, max_bytes: int) -> Iterator[BufferedReader]:
    try:
        if not path.is_file():
            problem = "not a file" if path.exists() else "no such file"
            raise InkwatchError(f"{path}: {problem}")
        if path.stat().st_size > max_bytes:
            raise InkwatchError(f"{path}: larger than the limit of {max_bytes / 1e6:g} MB")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InkwatchError(f"{path}: cannot be read: {error.strerror}") from error


def write_file(path: Path, content: bytes) -> None:
    """Create or replace a file atomically, making its folder if need be."""
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """As `write_file`, for content that comes in pieces. After an error the old file stays."""
    draft = path.parent / f".{secrets.token_hex(6)}.tmp"
    try:
        make_folder(path.parent)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(path.parent)
    except OSError as error:
        raise InkwatchError(f"{path}: cannot be written: {error.strerror}") from error


def make_folder(folder: Path) -> None:
    """A new folder is an entry of its parent, and is lost with all in it unless that is synced."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for path in missing:
        sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder durable."""
    if os.name != "posix":  # Windows cannot open a folder.
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
