"""What all commands share: exit statuses, error messages and common arguments."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from edge.errors import InkwatchError
from edge.frames.files import list_images

EXIT_NOT_PASSED = 1
EXIT_WRONG_CALL = 2

PATH = click.Path(path_type=Path, readable=False)
linear_option = click.option("--linear", is_flag=True, help="Pixels are linear, not sRGB-encoded.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")


class Commands(click.Group):
    """A group whose commands end with one message and status 2 on an InkwatchError."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InkwatchError as error:
            print_error(error)
            ctx.exit(EXIT_WRONG_CALL)


def print_error(error: InkwatchError) -> None:
    click.echo(f"Error: {error}", err=True)


def print_json(record: Mapping[str, object]) -> None:
    click.echo(json.dumps(record, allow_nan=False))


def image_names(arguments: Iterable[str]) -> list[str]:
    """The files as they were given, with each folder replaced by the images in it."""
    names = []
    for argument in arguments:
        if not Path(argument).is_dir():
            names.append(argument)
        elif images := list_images(Path(argument)):
            names += map(str, images)
        else:
            raise InkwatchError(f"{argument}: this folder has no PNG, JPEG, TIFF or BMP files")
    return names
