"""The `inkwatch` command."""

import click

from edge.cli.conventions import Commands


@click.group(cls=Commands)
@click.version_option(package_name="inkwatch")
def main() -> None:
    """Colour inspection that is not fooled by changing light."""
