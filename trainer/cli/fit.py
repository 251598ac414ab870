"""`inkwatch-train fit`."""

from pathlib import Path
from typing import Any

import click

from edge.storage import write_file
from trainer.cli.options import method_option, model_out_option, prepare, training_options
from trainer.training import train


@click.command()
@model_out_option
@method_option
@training_options
def fit(out: Path, **options: Any) -> None:
    """Train a model on all of DATASET, a folder with images and labels.csv."""
    dataset, recipe = prepare(**options)
    write_file(out, train(dataset, recipe, show_progress=True).content)
    click.echo(f"Wrote {out}: {recipe.kind} {recipe.method}, from {len(dataset)} frames.")
