"""The list of subcommands."""

import click

from edge.cli.conventions import Commands
from trainer.cli.evaluate import evaluate
from trainer.cli.fit import fit
from trainer.cli.label import label
from trainer.cli.simulate import simulate
from trainer.cli.studies import compare, sweep
from trainer.cli.update import update


@click.group(
    cls=Commands,
    commands=[label, fit, update, evaluate, compare, sweep, simulate],
    context_settings={"show_default": True},
)
@click.version_option(package_name="inkwatch")
def commands() -> None:
    """Train and measure the models that estimate the light."""
