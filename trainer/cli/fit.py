"""`inkwatch-train fit`."""

from pathlib import Path
from typing import Any

import click

from edge.cli.conventions import PATH
from edge.errors import InkwatchError
from edge.storage import write_file
from trainer.cli.options import prepare, training_options
from trainer.training import train


@click.command()
@click.option("--out", type=PATH, required=True, metavar="M.onnx", help="The model to write.")
@training_options
def fit(out: Path, **options: Any) -> None:
    """Train a model on all of DATASET, a folder with images and labels.csv."""
    # Also keeps a slip of the shell's completion from replacing a frame or the labels.
    if out.suffix.lower() != ".onnx":
        raise InkwatchError(f"{out}: a model's name must end in .onnx")
    dataset, recipe = prepare(**options)
    write_file(out, train(dataset, recipe, show_progress=True))
    click.echo(f"Wrote {out}: {recipe.kind} {recipe.method}, from {len(dataset)} frames.")
