"""python -m benchmarks.speed [ROWS]...: prints Markdown, and exits with 1 if a target is missed."""

import os
import pkgutil
import tempfile
from pathlib import Path

import click

from benchmarks.speed.table import Row, heading
from edge.cli.conventions import ONE_THREAD

# Named, and not imported, because the libraries read their number of threads on import.
SECTIONS = {
    "inspect": "inspection:against_white_balance",
    "formats": "inspection:other_formats",
    "sizes": "inspection:other_sizes",
    "trigger": "service:trigger_to_result",
    "service": "service:costs",
    "fitness": "learning:fitness",
    "teach": "learning:teach",
    "fit": "learning:fit",
    "stages": "inspection:by_stage",
    "commands": "commands:box",
    "train-commands": "commands:trainer",
}


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--core", default=max(os.sched_getaffinity(0)), help="The one core to use.")
def main(rows: tuple[str, ...], core: int) -> None:
    """Measure the named rows, or all of them."""
    os.sched_setaffinity(0, {core})  # Peers and commands inherit both.
    os.environ.update(ONE_THREAD)
    in_table = missed = False
    for name in rows or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            for row in pkgutil.resolve_name(f"benchmarks.speed.{SECTIONS[name]}")(Path(folder)):
                if isinstance(row, Row) and not in_table:
                    click.echo(heading("Work", "Measured", "Figure", "Target", ""))
                click.echo(row)
                in_table = isinstance(row, Row)
                missed |= in_table and row.is_missed
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
