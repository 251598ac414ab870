import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from edge.cli import main


@pytest.fixture
def inkwatch(tmp_path, monkeypatch):
    """Runs a command in an empty folder. An exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        done = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        records = [json.loads(line) for line in done.stdout.splitlines() if "--json" in words]
        return SimpleNamespace(
            status=done.exit_code, out=done.stdout, err=done.stderr, records=records
        )

    return run
