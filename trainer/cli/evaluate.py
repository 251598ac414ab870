"""`inkwatch-train evaluate`."""

from dataclasses import asdict
from typing import Any

import click

from edge.cli.conventions import json_option, print_json
from trainer.cli.options import method_option, prepare, training_options
from trainer.evaluation import Summary, cross_validate


@click.command()
@method_option
@training_options
@json_option
def evaluate(as_json: bool, **options: Any) -> None:
    """Measure a method on DATASET: train without each fold in turn, and test on that fold."""
    dataset, recipe = prepare(**options)
    summary = Summary.of(cross_validate(dataset, recipe, show_progress=True))
    if as_json:
        print_json(asdict(summary))
        return
    unit = "pairs" if recipe.kind == "relative" else "frames"
    click.echo(
        f"Angular error of {recipe.kind} {recipe.method} on {summary.count} held-out {unit},"
        f" in degrees:\nRMSE {summary.rmse:.2f}, mean {summary.mean:.2f},"
        f" median {summary.median:.2f}, max {summary.max:.2f}"
    )
