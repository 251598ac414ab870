"""The button for `inkwatch report`."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pydantic import Field
from starlette.responses import Response, StreamingResponse

from edge.errors import InkwatchError
from edge.journal.reader import Selection
from edge.reports.export import FORMATS
from edge.reports.times import parse_span, parse_zone
from edge.settings import Settings
from edge.web.api import Access, Api, Call
from edge.web.labour import labour
from edge.web.reporting import write_report_file
from firmware_bridge.registers import MAX_VALUE

CHUNK_BYTES = 256_000


class ReportQuery(Settings):
    format: str = "html"
    job: int | None = Field(default=None, ge=1, le=MAX_VALUE)
    lot: int | None = Field(default=None, ge=0, le=0xFFFF)
    since: str | None = None
    until: str | None = None
    zone: str | None = None


class ReportRoutes:
    def __init__(self, api: Api, journal_path: Path) -> None:
        self._journal_path = journal_path
        api.add("GET", "/api/report", Access.VIEW, self._report)

    def _report(self, call: Call) -> Response:
        query = call.query(ReportQuery)
        if query.format not in FORMATS:
            raise InkwatchError(f"the format should be one of {', '.join(FORMATS)}")
        zone = parse_zone(query.zone) if query.zone else None
        span = parse_span(query.since, query.until, time.time(), zone)
        selection = Selection(query.job, query.lot, *span)
        # The file has no name by the time that it is sent, so a lost browser leaves nothing behind.
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "report"
            labour(
                partial(write_report_file, self._journal_path, selection, query.format, zone, out)
            )
            file = out.open("rb")
        kind = FORMATS[query.format]
        name = time.strftime("inkwatch-%Y%m%d-%H%M") + kind.suffix
        headers = {
            "Content-Disposition": f'attachment; filename="{name}"',
            "Content-Length": str(os.fstat(file.fileno()).st_size),
        }
        return StreamingResponse(_chunks(file), headers=headers, media_type=kind.media_type)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
