"""A command imports what it needs, and no more."""

import subprocess
import sys

import pytest

LISTING = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from {}.cli import main
main()
"""


@pytest.mark.parametrize(
    ("package", "command", "unneeded"),
    [
        # These two set the libraries' threads, which is too late once numpy is in.
        ("edge", "run", "numpy"),
        ("edge", "doctor", "numpy"),
        ("edge", "plc-sim", "numpy"),
        ("edge", "inspect", "edge.teaching"),
        ("trainer", "label", "sklearn"),
        ("trainer", "simulate", "sklearn"),
        ("trainer", "fit", "colour"),
    ],
)
def test_a_command_loads_without_what_it_does_not_need(package, command, unneeded):
    call = [sys.executable, "-c", LISTING.format(package), command, "--help"]
    modules = subprocess.run(call, capture_output=True, text=True, check=True).stderr.split()
    assert f"{package}.cli.{command.replace('-', '_')}" in modules
    assert unneeded not in modules
