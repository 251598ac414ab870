"""Strict settings files: an unknown key or a wrong value is an error that names the key."""

import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from edge.errors import InkwatchError
from edge.storage import read_file

MAX_SETTINGS_BYTES = 1_000_000


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


SettingsT = TypeVar("SettingsT", bound=Settings)


def read_settings(path: Path, kind: type[SettingsT]) -> SettingsT:
    return parse_settings(read_toml(path), kind, str(path))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        # Notepad starts its UTF-8 files with a byte-order mark.
        return tomllib.loads(read_file(path, MAX_SETTINGS_BYTES).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InkwatchError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InkwatchError(f"{path}: not valid TOML: {error}") from error


def check_format(values: object, known: int, source: str) -> None:
    """Call this first: a newer format's keys would otherwise be reported as misspelt."""
    version = values.get("format") if isinstance(values, dict) else None
    if isinstance(version, int) and version > known:
        raise InkwatchError(f"{source}: format {version} needs a newer inkwatch")


def parse_settings(values: object, kind: type[SettingsT], source: str) -> SettingsT:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InkwatchError(f"{source}: {_describe(first, kind)}") from error


def _describe(problem: ErrorDetails, kind: type[Settings]) -> str:
    key = ".".join(str(step + 1 if isinstance(step, int) else step) for step in problem["loc"])
    if problem["type"] == "missing":
        return f"{key} is missing"
    if problem["type"] == "extra_forbidden":
        word = str(problem["loc"][-1])
        known = set(_keys(kind.model_json_schema()))
        if word in known:
            return f"{key} is in the wrong table"
        guesses = get_close_matches(word.lower(), known, n=1)
        return f"{key} is not a setting" + "".join(f"; did you mean {g}?" for g in guesses)
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if isinstance(problem["input"], dict):
        return f"{key}: {cause}" if key else cause
    return f"{key or 'the content'} is {problem['input']!r:.60}; {cause}"


def _keys(schema: dict[str, Any]) -> Iterator[str]:
    for table in (schema, *schema.get("$defs", {}).values()):
        yield from table.get("properties", ())
