"""labels.csv: `file,r,g,b`, then optionally `group` and `fold`."""

import csv
import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from edge.errors import InkwatchError
from edge.storage import read_file, write_file

LABELS_FILE = "labels.csv"
MAX_LABELS_BYTES = 100_000_000
REQUIRED = ("file", "r", "g", "b")
OPTIONAL = ("group", "fold")


@dataclass(frozen=True)
class Label:
    file: str
    light: tuple[float, ...]  # Linear RGB at any level.
    group: str | None = None
    fold: str | None = None
    origin: str = ""  # The file and line that it was read from, for messages.


def read_labels(folder: Path) -> list[Label]:
    """Every row, checked, with its image known to exist."""
    path = folder / LABELS_FILE
    rows = _read_rows(path)
    if len(rows) < 2:
        raise InkwatchError(f"{path}: no frames; it needs the header file,r,g,b and a row for each")
    (header_line, header), *body = rows
    _check_header(header, f"{path}, line {header_line}")
    labels = [_parse(header, cells, f"{path}, line {line}") for line, cells in body]
    _check_files(folder, labels)
    _check_folds(labels)
    return labels


def write_labels(folder: Path, labels: Iterable[Label]) -> None:
    """Write labels that have groups, and leave the folds to their names."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow((*REQUIRED, "group"))
    for label in labels:
        writer.writerow((label.file, *(f"{value:.6f}" for value in label.light), label.group))
    write_file(folder / LABELS_FILE, text.getvalue().encode())


def _read_rows(path: Path) -> list[tuple[int, list[str]]]:
    try:
        text = read_file(path, MAX_LABELS_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InkwatchError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    reader = csv.reader(io.StringIO(text, newline=""))
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(row)]
    except csv.Error as error:
        raise InkwatchError(f"{path}, line {reader.line_num}: not valid CSV: {error}") from error


def _check_header(header: list[str], origin: str) -> None:
    # A misspelt `group` would put one design on both sides of a split, so no column is ignored.
    names = set(header)
    if len(names) < len(header) or not set(REQUIRED) <= names <= {*REQUIRED, *OPTIONAL}:
        raise InkwatchError(
            f"{origin}: the header is {','.join(header)!r:.80};"
            " it must be file,r,g,b, then optionally group and fold"
        )


def _parse(header: list[str], cells: list[str], origin: str) -> Label:
    if len(cells) != len(header):
        raise InkwatchError(f"{origin}: {len(cells)} values, where the header has {len(header)}")
    row = dict(zip(header, cells, strict=True))
    for column, cell in row.items():
        if not cell:
            raise InkwatchError(f"{origin}: {column} is empty")
    light = tuple(_positive(row[channel], f"{origin}: {channel}") for channel in "rgb")
    return Label(row["file"], light, row.get("group"), row.get("fold"), origin)


def _positive(cell: str, subject: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InkwatchError(f"{subject} is {cell!r:.40}; it must be a number above 0")
    return value


def _check_files(folder: Path, labels: list[Label]) -> None:
    seen: set[Path] = set()
    for label in labels:
        path = folder / label.file
        try:
            found = path.is_file()
        except OSError as error:
            raise InkwatchError(f"{label.origin}: {label.file:.80}: {error.strerror}") from error
        if not found:
            raise InkwatchError(f"{label.origin}: {path}: no such file")
        if path in seen:
            raise InkwatchError(f"{label.origin}: {label.file} is listed twice")
        seen.add(path)


def _check_folds(labels: list[Label]) -> None:
    folds: dict[str, str | None] = {}
    for label in labels:
        if label.group and folds.setdefault(label.group, label.fold) != label.fold:
            raise InkwatchError(
                f"{label.origin}: group {label.group} is in folds {folds[label.group]} and"
                f" {label.fold}; a group must lie in one fold"
            )
