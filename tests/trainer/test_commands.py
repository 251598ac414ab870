import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from edge.light.model import LightModel

QUICK = ("--nodes", 20, "--agents", 4, "--iterations", 2, "--crops", 1)


@pytest.mark.parametrize(("kind", "flags"), [("blind", ()), ("relative", ("--relative",))])
def test_a_seed_fixes_the_bytes_wherever_the_data_lies(
    train_command, simulated, tmp_path, kind, flags
):
    def fit(folder, seed):
        out = tmp_path / "model.onnx"
        result = train_command("fit", folder, "--out", out, "--seed", seed, *QUICK, *flags)
        assert result.exit_code == 0
        assert "Searching" in result.stderr
        return LightModel.open(out, kind)

    first, other = fit(simulated, 1), fit(simulated, 2)
    assert fit(shutil.copytree(simulated, tmp_path / "copy"), 1).content == first.content
    estimates = np.tile([0.1, 0, -0.1], (first.grid.count, 1))
    assert not np.array_equal(first.log_lights(estimates), other.log_lights(estimates))


@pytest.mark.parametrize(("flags", "count"), [((), 48), (("--relative",), 12 * 4 * 3)])
def test_evaluate_prints_one_object_and_nothing_else(train_command, simulated, flags, count):
    summary = json.loads(train_command("evaluate", simulated, "--json", *QUICK, *flags).stdout)
    assert set(summary) == {"rmse", "mean", "median", "max", "count"}
    assert summary["count"] == count
    assert 0 < summary["mean"] < summary["rmse"] < summary["max"]


def test_one_design_can_be_fitted_but_not_evaluated(train_command, tmp_path):
    folder = tmp_path / "one"
    assert train_command("simulate", "--out", folder, "--designs", 1).exit_code == 0
    fitted = train_command("fit", folder, "--relative", "--out", tmp_path / "m.onnx", *QUICK)
    assert fitted.exit_code == 0
    evaluated = train_command("evaluate", folder)
    assert (evaluated.exit_code, evaluated.stdout) == (2, "")
    assert "none can be held out" in evaluated.stderr


def test_nothing_in_a_dataset_is_overwritten(train_command, simulated):
    labels = simulated / "labels.csv"
    before = labels.read_bytes()
    assert "not empty" in train_command("simulate", "--out", simulated).stderr
    assert "must end in .onnx" in train_command("fit", simulated, "--out", labels).stderr
    assert labels.read_bytes() == before


@pytest.mark.parametrize(
    "option", [("-C", "nan"), ("-C", "0"), ("--seed", "-1"), ("--nodes", "0"), ("--method", "x")]
)
def test_a_wrong_option_is_named(train_command, simulated, option):
    result = train_command("evaluate", simulated, *option)
    assert result.exit_code == 2
    assert option[0] in result.stderr


def test_the_plain_install_is_told_to_add_the_extra():
    script = "import sys; sys.modules['sklearn'] = None; from trainer.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 2
    (message,) = result.stderr.splitlines()
    assert "[trainer]" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--context", 0.1), "for a --relative model"),
        (("--method", "oselm", "--robust"), "needs all frames at once"),
    ],
)
def test_options_that_do_not_go_together_are_refused(train_command, simulated, arguments, message):
    result = train_command("evaluate", simulated, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
