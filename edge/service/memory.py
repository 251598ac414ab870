"""What the service remembers from one start to the next."""

import os
from pathlib import Path
from typing import Annotated, Literal

import tomli_w
from pydantic import Field, StrictInt

from edge.errors import InkwatchError
from edge.service.station import JobNumber
from edge.settings import Settings, read_settings
from edge.storage import write_file
from firmware_bridge.registers import MAX_VALUE

FILE_NAME = "state.toml"


class Memory(Settings):
    format: Literal[1]
    boot_count: Annotated[StrictInt, Field(ge=0, le=MAX_VALUE)]
    job: JobNumber  # The last one requested, even if it failed to open.


def read_memory(data_dir: Path) -> Memory | None:
    """None before the first start. A damaged file is an error: a guess could be the wrong job."""
    path = data_dir / FILE_NAME
    if not os.path.lexists(path):
        return None
    try:
        return read_settings(path, Memory)
    except InkwatchError as error:
        raise InkwatchError(f"{error} (delete it to start with the station file's job)") from error


def write_memory(data_dir: Path, memory: Memory) -> None:
    write_file(data_dir / FILE_NAME, tomli_w.dumps(memory.model_dump()).encode())
