"""The one option that `simulate` shares. The others take seconds of imports."""

import click

seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed, the same result."
)
