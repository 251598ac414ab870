"""`inkwatch run`."""

import logging
import signal
from pathlib import Path

import click

from edge.cli.conventions import PATH


@click.command()
@click.option("--config", required=True, type=PATH, metavar="FILE", help="The station file.")
def run(config: Path) -> None:
    """Inspect parts for a PLC, until stopped."""
    # A handler may interrupt code that holds a lock, so it takes none, not even an Event's.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))

    # The service needs termios, and the other commands must work where there is none.
    from edge.jobs.inspector import Inspector
    from edge.service.loop import make_camera, serve
    from edge.service.station import read_station

    station = read_station(config)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    serve(station, make_camera(station.camera), Inspector.open, lambda: bool(signals))
