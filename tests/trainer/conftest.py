import pytest
from click.testing import CliRunner

from trainer.cli.commands import commands
from trainer.simulator.dataset import SCENES, write_dataset


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """A DATASET of 12 designs with 4 frames each. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("simulated")
    write_dataset(folder, SCENES["station"], designs=12, frames=4, seed=7)
    return folder


@pytest.fixture(scope="session")
def train_command():
    return lambda *arguments: CliRunner().invoke(
        commands, list(map(str, arguments)), catch_exceptions=False
    )
