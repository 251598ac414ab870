"""`inkwatch-train simulate`."""

from pathlib import Path

import click

from edge.cli.conventions import PATH
from trainer.cli.seed import seed_option
from trainer.simulator.dataset import SCENES, write_dataset


@click.command()
@click.option("--out", type=PATH, required=True, metavar="DATASET", help="A new or empty folder.")
@click.option(
    "--scenes",
    type=click.Choice(list(SCENES)),
    default="station",
    help="Parts at a station, snapshots of anything, or plain fabric under D65, A, D50 and D55.",
)
@click.option("--designs", type=click.IntRange(1), default=100, help="Each design is a group.")
@click.option("--frames", type=click.IntRange(1), default=6, help="Frames of each design.")
@seed_option
def simulate(out: Path, scenes: str, designs: int, frames: int, seed: int) -> None:
    """Write a DATASET of made-up prints under made-up lamps and cameras."""
    write_dataset(out, SCENES[scenes], designs, frames, seed, show_progress=True)
    click.echo(f"Wrote {designs * frames} frames of {designs} designs to {out}.")
