"""The options that the commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import click

from edge.cli.conventions import PATH, linear_option
from edge.errors import InkwatchError
from edge.frames.frame import Encoding
from trainer.cli.seed import seed_option
from trainer.data.dataset import Dataset, load_dataset
from trainer.learners.hidden import Node
from trainer.learners.relm import Fitness, Space
from trainer.recipes import DEFAULT_METHOD, METHODS, PRESETS, Recipe, make_recipe

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _checked(_context: click.Context, option: click.Parameter, value: Any) -> Any:
    """The recipe knows each setting's range."""
    try:
        make_recipe("relative", **{str(option.name): value})
    except InkwatchError as error:
        raise click.BadParameter(str(error).partition("; ")[2] + ".") from error
    return value


def _setting(flag: str, kind: Any, text: str) -> Decorator:
    return click.option(flag, flag.lstrip("-"), type=kind, callback=_checked, help=text)


def _switch(name: str, text: str) -> Decorator:
    return click.option(f"--{name}/--no-{name}", default=None, help=text)


def _model_name(_context: click.Context, _option: click.Parameter, path: Path) -> Path:
    # Also keeps a slip of the shell's completion from replacing a frame or the labels.
    if path.suffix.lower() != ".onnx":
        raise InkwatchError(f"{path}: a model's name must end in .onnx")
    return path


def together(options: Sequence[Decorator]) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


dataset_argument = click.argument("folder", metavar="DATASET", type=PATH)
model_out_option = click.option(
    "--out",
    type=PATH,
    required=True,
    metavar="M.onnx",
    callback=_model_name,
    help="The model to write.",
)
method_option = click.option(
    "--method", type=click.Choice(list(METHODS)), default=DEFAULT_METHOD, help="The learner."
)
training_options = together(
    [
        dataset_argument,
        click.option("--relative", is_flag=True, help="Estimate the light against a golden's."),
        linear_option,
        seed_option,
        click.option(
            "--preset",
            type=click.Choice(list(PRESETS)),
            default="best",
            help="Sets every option below that is not given.",
        ),
        click.option(
            "--scale",
            "scales",
            type=click.IntRange(0, 7),
            multiple=True,
            help="Blur before the features, in pixels of the reduced frame. Repeat it for several.",
        ),
        _switch("cues", "Add estimates from glints, grey pixels and quantiles to Grey-Edge's."),
        _setting("--crops", int, "Crops of each frame to learn from as well."),
        _setting("--drift", float, "Also learn from frames times gains of this deviation."),
        _switch("relight", "Also learn from each frame moved towards the light of another."),
        _switch("robust", "Count rows for less the worse they fit."),
        _setting("--spread", float, "Standard deviation of a node's input."),
        _setting("--whitening", float, "From 0, none, to 1, equal variance in all directions."),
        _setting(
            "--context", float, "Spread of the print's own colours in a relative model, or 0."
        ),
        _setting("--node", click.Choice(get_args(Node)), "The kind of hidden node."),
        _setting("--nodes", int, "Nodes in the hidden layer."),
        _setting("-C", float, "Less is smoother."),
        _setting("--members", int, "Machines to average."),
        _setting("--space", click.Choice(get_args(Space)), "What the search varies."),
        _setting("--fitness", click.Choice(get_args(Fitness)), "The error that the search lowers."),
        _setting("--agents", int, "Agents of the search."),
        _setting("--iterations", int, "Iterations of the search."),
        _setting("--evaluations", int, "End the search after this many fits, not by iterations."),
    ]
)


def recipe_from(relative: bool, scales: tuple[int, ...], **settings: Any) -> Recipe:
    return make_recipe(
        "relative" if relative else "blind", scales=sorted(set(scales)) or None, **settings
    )


def prepare(folder: Path, linear: bool, **settings: Any) -> tuple[Dataset, Recipe]:
    """What the values of `training_options` and `method_option` ask for."""
    recipe = recipe_from(**settings)
    return load_dataset(folder, recipe, Encoding.of(linear), show_progress=True), recipe
