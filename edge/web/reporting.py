"""Writing a report to a file, in the worker's process."""

import errno
import resource
from datetime import tzinfo
from pathlib import Path

from edge.errors import InkwatchError
from edge.journal.reader import JournalReader, Selection
from edge.reports.export import write_report

MAX_REPORT_MB = 250  # The folder for temporary files may be in memory.


def write_report_file(
    journal_path: Path, selection: Selection, format: str, zone: tzinfo | None, out: Path
) -> None:
    hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_REPORT_MB * 10**6, hard_limit))
    try:
        with (
            JournalReader(journal_path) as journal,
            out.open("w", encoding="utf-8", newline="") as file,
        ):
            write_report(journal, selection, format, file, zone)
    except OSError as error:
        if error.errno == errno.EFBIG:
            advice = "choose fewer parts, or use `inkwatch report`"
            raise InkwatchError(f"the page gives {MAX_REPORT_MB} MB at most; {advice}") from error
        raise InkwatchError(f"the report cannot be written: {error.strerror}") from error
