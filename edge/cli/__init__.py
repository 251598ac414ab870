"""The `inkwatch` command."""

import click

from edge.cli import calibrate, correct, demo, doctor, grab, inspect, plc_sim, run, teach
from edge.cli.conventions import Commands


@click.group(
    cls=Commands,
    commands=[
        calibrate.calibrate,
        correct.correct,
        demo.demo,
        doctor.doctor,
        grab.grab,
        inspect.inspect,
        plc_sim.plc_sim,
        run.run,
        teach.teach,
    ],
)
@click.version_option(package_name="inkwatch")
def main() -> None:
    """Colour inspection that is not fooled by changing light."""
