"""`inkwatch doctor`."""

import os
from dataclasses import asdict
from pathlib import Path

import click

from edge.cli.conventions import EXIT_WRONG_CALL, ONE_THREAD, PATH, json_option, print_json


@click.command()
@click.option("--config", required=True, type=PATH, metavar="FILE", help="The station file.")
@json_option
def doctor(config: Path, as_json: bool) -> None:
    """Check a station, and say how to mend it. Stop the service first, and put a part in view."""
    os.environ.update(ONE_THREAD)  # As in the service, whose speed is to be measured.
    # The service needs termios, and the other commands must work where there is none.
    from edge.service.checkup import Health, check_station

    failed = False
    for check in check_station(config):
        failed |= check.health is Health.FAILED
        if as_json:
            print_json(asdict(check))
        else:
            click.echo(f"{check.health:8}{check.subject:10}{check.message}")
    if failed:
        raise SystemExit(EXIT_WRONG_CALL)
