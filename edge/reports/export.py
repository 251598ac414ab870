"""The formats of a report. The command and the page both come in here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import tzinfo
from typing import TextIO

from edge.errors import InkwatchError
from edge.journal.reader import JournalReader, Selection
from edge.reports.cgats import write_cgats
from edge.reports.document import write_html
from edge.reports.spreadsheet import write_csv


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    write: Callable[[JournalReader, Selection, TextIO, tzinfo | None], None]


FORMATS: Mapping[str, Format] = {
    "html": Format(".html", "text/html", write_html),
    "csv": Format(".csv", "text/csv", write_csv),
    "cgats": Format(".txt", "text/plain", write_cgats),
}


def write_report(
    journal: JournalReader,
    selection: Selection,
    format: str,
    out: TextIO,
    zone: tzinfo | None = None,
) -> None:
    """`out` must encode as UTF-8. Times are shown in `zone`, or else in this computer's."""
    if format not in FORMATS:
        raise InkwatchError(f"{format!r} is no format of report; choose {', '.join(FORMATS)}")
    FORMATS[format].write(journal, selection, out, zone)
