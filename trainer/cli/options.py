"""The options that `fit` and `evaluate` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from edge.cli.conventions import PATH, linear_option
from edge.frames.frame import Encoding
from edge.light.grey_edge import FeatureGrid
from trainer.data.dataset import Dataset, load_dataset
from trainer.training import METHODS, Recipe

Command = Callable[..., None]


def _positive(_context: click.Context, _option: click.Parameter, value: float) -> float:
    # click.FloatRange lets NaN through. Above 1e9, I/C is lost in the rounding of H'H.
    if not 1e-9 <= value <= 1e9:
        raise click.BadParameter(f"{value:g} is not between 1e-9 and 1e9.")
    return value


def _count_option(name: str, default: int, most: int, text: str) -> Callable[[Command], Command]:
    return click.option(name, type=click.IntRange(1, most), default=default, help=text)


seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed, the same result."
)
_TRAINING_OPTIONS = (
    click.argument("folder", metavar="DATASET", type=PATH),
    click.option(
        "--method", type=click.Choice(list(METHODS)), default=Recipe.method, help="The learner."
    ),
    click.option("--relative", is_flag=True, help="Estimate the light against a golden's."),
    linear_option,
    seed_option,
    click.option(
        "--scale",
        "scales",
        type=click.IntRange(0, 7),
        multiple=True,
        default=[int(scale) for scale in FeatureGrid().scales],
        help="Blur before the features, in pixels of the reduced frame. Repeat it for several.",
    ),
    _count_option("--nodes", Recipe.nodes, 5000, "Nodes in the hidden layer."),
    click.option("-C", "C", default=Recipe.C, callback=_positive, help="Less is smoother."),
    _count_option("--agents", Recipe.agents, 1000, "Agents of the search."),
    _count_option("--iterations", Recipe.iterations, 100_000, "Iterations of the search."),
)


def training_options(command: Command) -> Command:
    for option in reversed(_TRAINING_OPTIONS):
        command = option(command)
    return command


def prepare(
    folder: Path, relative: bool, linear: bool, scales: tuple[int, ...], **settings: Any
) -> tuple[Dataset, Recipe]:
    """What the values of `training_options` ask for."""
    recipe = Recipe("relative" if relative else "blind", **settings)
    grid = FeatureGrid(scales=tuple(sorted(set(scales))))
    return load_dataset(folder, recipe.kind, Encoding.of(linear), grid, show_progress=True), recipe
