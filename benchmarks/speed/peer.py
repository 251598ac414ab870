"""Other projects' code, each in an environment of its own, since their needs clash with ours."""

import subprocess
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.speed.timing import Contender

SCRIPTS = Path(__file__).parent / "peers"
ENVIRONMENTS = Path(__file__).parents[2] / "build/peers"


@contextmanager
def peer(name: str, data: Path) -> Iterator[Contender]:
    """A peer's script works once for each line that it reads, and prints the seconds taken."""
    command = [_install(name), SCRIPTS / f"{name}.py", data]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as process:

        def run() -> float:
            assert process.stdin and process.stdout
            process.stdin.write("\n")
            return float(process.stdout.readline())

        run()  # The first time includes its start.
        yield run


def _install(name: str) -> Path:
    folder, wanted = ENVIRONMENTS / name, SCRIPTS / f"{name}.txt"
    python, installed = folder / "bin/python", folder / "installed.txt"
    if not (installed.exists() and installed.read_bytes() == wanted.read_bytes()):
        venv.create(folder, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        installed.write_bytes(wanted.read_bytes())
    return python
