"""`inkwatch report`."""

import io
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from edge.cli.conventions import PATH
from edge.cli.outputs import refuse_overwriting
from edge.errors import InkwatchError
from edge.journal.reader import JournalReader, Selection
from edge.reports import scope
from edge.reports.export import FORMATS, write_report
from edge.reports.times import parse_length, parse_span, parse_zone
from edge.storage import replacing

STANDARD_OUTPUT = Path("-")
NUMBER = click.IntRange(0, 65535)  # What a register can hold.


@click.command()
@click.option("--config", type=PATH, metavar="FILE", help="The station file.")
@click.option("--journal", "path", type=PATH, metavar="FILE", help="Or a journal, such as a copy.")
@click.option("--out", required=True, type=PATH, metavar="FILE", help="*.html, *.csv, *.txt or -.")
@click.option("--format", type=click.Choice(list(FORMATS)), help="Needed only with --out -.")
@click.option("--job", type=NUMBER, metavar="N", help="Only this job.")
@click.option("--lot", type=NUMBER, metavar="N", help="Only this lot.")
@click.option("--from", "start", metavar="TIME", help='Such as 06:00 or "2026-03-02 06:00".')
@click.option("--to", "end", metavar="TIME", help="The end. A day alone is taken whole.")
@click.option("--last", metavar="LENGTH", help="Instead of --from, such as 8h or 7d.")
@click.option("--zone", "zone_name", metavar="ZONE", help="Such as Europe/Berlin; else local time.")
@click.option("--not-passed", is_flag=True, help="Export only the parts that did not pass.")
def report(
    config: Path | None,
    path: Path | None,
    out: Path,
    format: str | None,
    job: int | None,
    lot: int | None,
    start: str | None,
    end: str | None,
    last: str | None,
    zone_name: str | None,
    not_passed: bool,
) -> None:
    """Write a printable report, or a CSV or CGATS.17 export. The service may be running."""
    format = _format(out, format)
    if not_passed and format == "html":
        raise InkwatchError("--not-passed is for exports; a report needs all parts for its yield")
    zone = None if zone_name is None else parse_zone(zone_name)
    now = time.time()
    since, until = parse_span(start, end, now, zone)
    if last is not None:
        if start is not None:
            raise InkwatchError("give --from or --last, not both")
        until = until if math.isfinite(until) else now
        since = until - parse_length(last)
    selection = Selection(job, lot, since, until, not_passed)
    path = _journal_path(config, path)
    refuse_overwriting([path, config or path], [out])
    with JournalReader(path) as journal:
        with _opened(out) as text:
            write_report(journal, selection, format, text, zone)
        covered = f"{scope.subject(selection)}, {scope.span(selection, zone)}"
        if out != STANDARD_OUTPUT:
            click.echo(f"Wrote {out}: {covered}.", err=True)
        if next(journal.part_rows(selection), None) is None:
            click.echo(f"Warning: The journal has no parts for {covered}.", err=True)
        if warning := scope.shortfall(journal, selection, zone):
            click.echo(f"Warning: {warning}", err=True)


def _format(out: Path, given: str | None) -> str:
    if out == STANDARD_OUTPUT:
        if given is None:
            raise InkwatchError(f"with --out -, give --format: {', '.join(FORMATS)}")
        return given
    # No file of a station has one of these endings, so a slip cannot replace one.
    allowed = {FORMATS[name].suffix: name for name in ([given] if given else FORMATS)}
    if out.suffix.lower() not in allowed:
        endings = " or ".join(f"{suffix} for {name}" for suffix, name in allowed.items())
        raise InkwatchError(f"{out}: --out must end in {endings}")
    return allowed[out.suffix.lower()]


def _journal_path(config: Path | None, path: Path | None) -> Path:
    if path and not config:
        return path
    if path or not config:
        raise InkwatchError("give one of --config and --journal")
    # The station's settings need termios, and the other commands must work where there is none.
    from edge.service.station import read_station

    return read_station(config).journal_path


@contextmanager
def _opened(out: Path) -> Iterator[TextIO]:
    if out != STANDARD_OUTPUT:
        with replacing(out) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            yield text
            text.detach()  # Flushes, and leaves the file open to be synced.
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # Click ends quietly on it, as `| head` expects.
    except OSError as error:
        raise InkwatchError(f"the report cannot be written: {error.strerror}") from error
