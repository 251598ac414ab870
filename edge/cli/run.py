"""`inkwatch run`."""

import logging
import os
import signal
import sys
from pathlib import Path

import click

from edge.cli.conventions import ONE_THREAD, PATH

SWITCH_S = 0.0005  # A reply needs the interpreter several times; Python's 5 ms waits would add up.


@click.command()
@click.option("--config", required=True, type=PATH, metavar="FILE", help="The station file.")
def run(config: Path) -> None:
    """Inspect parts for a PLC, until stopped."""
    # A handler may interrupt code that holds a lock, so it takes none, not even an Event's.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))

    # The libraries' pools would take every core, and replies would queue for one.
    os.environ.update(ONE_THREAD)
    # The service needs termios, and the other commands must work where there is none.
    from edge.service.heap import share_one_heap

    share_one_heap()
    from edge.service.loop import serve
    from edge.service.station import read_station
    from edge.web.host import hosting_page

    station = read_station(config)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    sys.setswitchinterval(SWITCH_S)
    with hosting_page(station) as start_page:
        serve(station, lambda: bool(signals), start_page)
