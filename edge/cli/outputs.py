"""Where a command's files go. An input is never overwritten, nor one output by another."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from edge.errors import InkwatchError
from edge.frames.files import IMAGE_SUFFIXES


def distinct_stems(names: Sequence[str]) -> list[str]:
    """Each file's stem, numbered where it would repeat an earlier one in any letter case."""
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    stems = []
    for name in names:
        stem = base = Path(name).stem
        while stem.casefold() in taken:
            repeats[base] = repeats.get(base, 1) + 1
            stem = f"{base}-{repeats[base]}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def refuse_overwriting(inputs: Iterable[str | Path], outputs: Iterable[Path]) -> None:
    identities = {_identity(Path(name)) for name in inputs} - {None}
    for output in outputs:
        if _identity(output) in identities:
            raise InkwatchError(f"{output}: this would overwrite an input; choose another --out")


def parse_folder(text: str) -> Path:
    """An --out that takes many pictures. A picture's name there is a slip."""
    folder = Path(text)
    if folder.suffix.lower() in IMAGE_SUFFIXES and not folder.is_dir():
        raise click.BadParameter(f"{text} is a picture's name; give a folder for the pictures")
    return folder


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for all names of one file, links included."""
    try:
        # Resolved first, for the folder of "new/../file" may not exist yet.
        status = path.resolve().stat()
    except (OSError, RuntimeError):
        return None
    return status.st_dev, status.st_ino
