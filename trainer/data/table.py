"""A CSV file as a spreadsheet saves it: any usual separator, a title, blank rows and columns."""

import csv
import io
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

from edge.errors import InkwatchError
from edge.storage import read_file

MAX_TABLE_BYTES = 100_000_000
MAX_TITLE_ROWS = 20
SEPARATORS = ",;\t|"

Row = tuple[str, list[str]]  # The file and line, for messages, and the cells.


def read_table(path: Path, key: str, form: str) -> tuple[Row, list[tuple[str, dict[str, str]]]]:
    """The header in lower case, which is the first row with the cell `key`, and the rows below.

    `form` tells the user what the header should be.
    """
    try:
        text = read_file(path, MAX_TABLE_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InkwatchError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
    for separator in SEPARATORS:
        rows = _rows(path, text, separator)
        for origin, cells in islice(rows, MAX_TITLE_ROWS + 1):
            header = [cell.lower() for cell in cells]
            if key in header:
                body = [(place, _by_column(place, header, row)) for place, row in rows]
                return (origin, [name for name in header if name]), body
    raise InkwatchError(f"{path}: no header among the first rows; it must be {form}")


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise InkwatchError(f"{path}, line {reader.line_num}: not valid CSV: {error}") from error


def _by_column(origin: str, header: list[str], cells: list[str]) -> dict[str, str]:
    columns = list(zip_longest(header, cells, fillvalue=""))
    for name, cell in columns:
        if cell and not name:
            raise InkwatchError(f"{origin}: {cell!r:.40} is in a column that has no header")
    return {name: cell for name, cell in columns if name}
