"""The `inkwatch-train` command. The plain install has it too, without the libraries it needs."""

import sys

from edge.cli.conventions import EXIT_WRONG_CALL, print_error
from edge.errors import InkwatchError
from trainer.cli.commands import commands


def main() -> None:
    try:
        commands()
    except ModuleNotFoundError as error:
        print_error(
            InkwatchError(
                f"inkwatch-train needs the trainer extra ({error.name} is missing);"
                " in inkwatch's source folder, run: pip install '.[trainer]'"
            )
        )
        sys.exit(EXIT_WRONG_CALL)
