"""`inkwatch-train label`."""

from pathlib import Path

import click

from edge.cli.conventions import PATH, linear_option
from edge.cli.parameters import parse_box
from edge.errors import InkwatchError
from edge.frames.frame import Encoding
from edge.inspection.geometry import Box
from trainer.data.grey_card import label_frames
from trainer.data.labels import LABELS_FILE, write_labels


@click.command()
@click.argument("folder", type=PATH)
@click.option(
    "--card",
    type=parse_box,
    required=True,
    metavar="x,y,w,h",
    help="A box that just covers the grey card, in pixels.",
)
@click.option("--group", help="All frames show this one design. Otherwise each subfolder is one.")
@linear_option
def label(folder: Path, card: Box, group: str | None, linear: bool) -> None:
    """Write FOLDER/labels.csv from a grey card in the frames. Training masks the card."""
    path = folder / LABELS_FILE
    if path.exists():
        raise InkwatchError(f"{path}: this file exists; move it away to label the frames anew")
    labels = label_frames(folder, card, Encoding.of(linear), group, show_progress=True)
    write_labels(folder, labels)
    click.echo(f"Wrote {path}: {len(labels)} frames.")
