"""`inkwatch-train update`."""

from pathlib import Path

import click

from edge.cli.conventions import PATH, linear_option
from edge.frames.frame import Encoding
from edge.storage import write_file
from trainer.cli.options import dataset_argument, model_out_option
from trainer.data.dataset import load_dataset
from trainer.online import OnlineModel


@click.command()
@click.argument("model_path", metavar="MODEL", type=PATH)
@dataset_argument
@model_out_option
@linear_option
def update(model_path: Path, folder: Path, out: Path, linear: bool) -> None:
    """Take the frames of DATASET into MODEL, an OSELM. The earlier frames are not needed."""
    model = OnlineModel.open(model_path)
    dataset = load_dataset(folder, model.recipe, Encoding.of(linear), show_progress=True)
    content, learned = model.updated(dataset)
    write_file(out, content)
    click.echo(f"Wrote {out}: learned from {learned} new frames of the {len(dataset)} listed.")
