"""labels.csv: `file,r,g,b` or `file,r,g`, then optionally `group`, `fold` and `card`."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from edge.errors import InkwatchError
from edge.inspection.geometry import Box
from edge.storage import write_file
from trainer.data.table import read_table

LABELS_FILE = "labels.csv"
MAX_FRAMES = 100_000
REQUIRED = ("file", "r", "g")
OPTIONAL = ("b", "group", "fold", "card")
# Of a light's channels. Illuminant A has 8 in sRGB; a misread thousands separator gives hundreds.
MAX_CHANNEL_RATIO = 100
_FORM = "file,r,g,b or file,r,g, then optionally group, fold and card"


@dataclass(frozen=True)
class Label:
    file: str
    light: tuple[float, ...]  # Linear RGB at any level.
    group: str | None = None
    fold: str | None = None
    card: Box | None = None  # Where a grey card lies, which features must not see.
    origin: str = ""  # The file and line that it was read from, for messages.


def read_labels(folder: Path) -> list[Label]:
    """Every row, checked, with its image known to exist."""
    path = folder / LABELS_FILE
    (origin, header), rows = read_table(path, "file", _FORM)
    # A misspelt `group` would put one design on both sides of a split, so no column is ignored.
    names = set(header)
    if len(names) < len(header) or not set(REQUIRED) <= names <= {*REQUIRED, *OPTIONAL}:
        raise InkwatchError(f"{origin}: the header is {','.join(header)!r:.80}; it must be {_FORM}")
    if not rows:
        raise InkwatchError(f"{path}: no frames; it needs a row for each")
    if len(rows) > MAX_FRAMES:
        raise InkwatchError(f"{path}: {len(rows)} frames, and the limit is {MAX_FRAMES}")
    labels = _with_one_spelling([_parse(row, origin) for origin, row in rows])
    _check_folds(labels)
    return _with_files_found(folder, labels)


def write_labels(folder: Path, labels: list[Label]) -> None:
    """Write labels that all have the same columns, and leave the folds to their names."""
    rows = []
    for label in labels:
        row = {"file": _as_text(label.file)}
        row |= {channel: f"{value:.6f}" for channel, value in zip("rgb", label.light, strict=True)}
        if label.group:
            row["group"] = _as_text(label.group)
        if label.card:
            row["card"] = " ".join(map(str, label.card))
        rows.append(row)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_file(folder / LABELS_FILE, text.getvalue().encode())


def _as_text(path: str) -> str:
    """The same path, spelt so that a spreadsheet takes it for no formula."""
    return path if path[0].isalnum() else f"./{path}"


def _parse(row: dict[str, str], origin: str) -> Label:
    for column, cell in row.items():
        if not cell and column != "card":
            raise InkwatchError(f"{origin}: {column} is empty")
    file, card = row["file"].replace("\\", "/"), _card(row.get("card", ""), origin)
    return Label(file, _light(row, origin), row.get("group"), row.get("fold"), card, origin)


def _light(row: dict[str, str], origin: str) -> tuple[float, ...]:
    light = [_positive(row[channel], f"{origin}: {channel}") for channel in "rgb" if channel in row]
    if "b" not in row:
        if sum(light) >= 1:
            raise InkwatchError(f"{origin}: without b, r and g are shares, and must sum to under 1")
        light.append(1 - sum(light))
    if max(light) > MAX_CHANNEL_RATIO * min(light):
        raise InkwatchError(
            f"{origin}: no light is {', '.join(f'{value:g}' for value in light)}, with one channel"
            f" over {MAX_CHANNEL_RATIO} times another; write numbers without thousands separators"
        )
    return tuple(light)


def _positive(cell: str, subject: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InkwatchError(f"{subject} is {cell!r:.40}; it must be a number above 0")
    return value


def _card(cell: str, origin: str) -> Box | None:
    if not cell:
        return None
    if not re.fullmatch(r"(\d{1,6}\s+){3}\d{1,6}", cell):
        raise InkwatchError(
            f"{origin}: card is {cell!r:.40}; it must be x y width height, in pixels"
        )
    x, y, width, height = map(int, cell.split())
    return x, y, width, height


def _with_one_spelling(labels: list[Label]) -> list[Label]:
    """Names that differ only in case are one group or fold."""
    spellings: dict[str, str] = {}

    def spelt(name: str | None) -> str | None:
        return name and spellings.setdefault(name.casefold(), name)

    return [replace(label, group=spelt(label.group), fold=spelt(label.fold)) for label in labels]


def _with_files_found(folder: Path, labels: Iterable[Label]) -> list[Label]:
    @cache
    def listing(parent: Path) -> dict[str, list[Path]]:
        entries: dict[str, list[Path]] = {}
        for entry in parent.iterdir() if parent.is_dir() else ():
            entries.setdefault(entry.name.casefold(), []).append(entry)
        return entries

    found: dict[Path, Label] = {}
    for label in labels:
        try:
            path = _in_any_case(folder / label.file, listing)
            if not path.is_file():
                raise InkwatchError(f"{label.origin}: {path}: no such file")
        except OSError as error:
            raise InkwatchError(f"{label.origin}: {label.file:.80}: {error.strerror}") from error
        if path in found:
            raise InkwatchError(f"{label.origin}: {label.file} is listed twice")
        name = path.relative_to(folder) if path.is_relative_to(folder) else path
        found[path] = replace(label, file=name.as_posix())
    return list(found.values())


def _in_any_case(path: Path, listing: Callable[[Path], dict[str, list[Path]]]) -> Path:
    """The path or, as on Windows, the only one that differs from it in case alone."""
    known = next((each for each in (path, *path.parents) if each.exists()), path)
    for name in path.relative_to(known).parts:
        matches = listing(known).get(name.casefold(), [])
        known = matches[0] if len(matches) == 1 else known / name
    return known


def _check_folds(labels: list[Label]) -> None:
    folds: dict[str, str | None] = {}
    for label in labels:
        if label.group and folds.setdefault(label.group, label.fold) != label.fold:
            raise InkwatchError(
                f"{label.origin}: group {label.group} is in folds {folds[label.group]} and"
                f" {label.fold}; a group must lie in one fold"
            )
