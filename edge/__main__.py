"""`python -m edge` is the `inkwatch` command."""

from edge.cli import main

main(prog_name="inkwatch")
