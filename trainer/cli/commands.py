"""The list of subcommands."""

import click

from edge.cli.conventions import Commands

_MODULES = {name: name for name in ("label", "fit", "update", "evaluate", "simulate")}
_MODULES |= {"compare": "studies", "sweep": "studies"}


@click.group(
    cls=Commands,
    lazy={name: f"trainer.cli.{module}:{name}" for name, module in _MODULES.items()},
    context_settings={"show_default": True},
)
@click.version_option(package_name="inkwatch")
def commands() -> None:
    """Train and measure the models that estimate the light."""
