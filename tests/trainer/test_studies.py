import csv
import json
import re
import shutil
import socket

import numpy as np
import pytest
from distributed import LocalCluster
from skimage import color

from edge.colour.srgb import encode_srgb
from trainer.studies import study, workers
from trainer.studies.baselines import BASELINES
from trainer.studies.colours import differences
from trainer.studies.measures import paired_p

QUICK = ("--preset", "paper", "--nodes", 10, "--agents", 5, "--evaluations", 20)
PAIR = ("--method", "roa-relm", "--repeats", 2, *QUICK)


def results(folder, timed=False):
    with (folder / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    return [{key: row[key] for key in row if timed or "seconds" not in key} for row in rows]


@pytest.fixture(scope="module")
def compared(train_command, simulated, tmp_path_factory):
    out = tmp_path_factory.mktemp("compared")
    assert train_command("compare", simulated, "--out", out, "--jobs", 1, *PAIR).exit_code == 0
    return out


def test_the_figures_are_those_of_evaluate(train_command, simulated, compared):
    plain, searched = results(compared, timed=True)
    runs = [
        train_command("evaluate", simulated, "--json", "--seed", seed, *QUICK) for seed in (0, 1)
    ]
    for statistic in ("rmse", "max", "mean", "median"):
        values = [json.loads(run.stdout)[statistic] for run in runs]
        assert float(searched[f"angular_{statistic}"]) == pytest.approx(np.mean(values), 1e-4)
        assert float(searched[f"angular_{statistic}_sd"]) == pytest.approx(
            np.std(values, ddof=1), 1e-3
        )
    assert (plain["evaluations"], searched["evaluations"], plain["p_against_relm"]) == (
        "0",
        "20",
        "",
    )
    assert 0 < float(searched["p_against_relm"]) <= 1
    assert float(searched["seconds"]) > 0


def test_baselines_run_and_the_report_stands_alone(train_command, simulated, tmp_path):
    folder = shutil.copytree(simulated, tmp_path / "<b>line")
    methods = [word for name in (*BASELINES, "woa-relm") for word in ("--method", name)]
    options = ("--relative", "--repeats", 1, "--jobs", 1, *QUICK, *methods)
    assert train_command("compare", folder, "--out", tmp_path, *options).exit_code == 0
    rmse = {row["method"]: float(row["angular_rmse"]) for row in results(tmp_path)}
    assert set(rmse) == {"relm", "woa-relm", *BASELINES}
    assert rmse["max-rgb"] < rmse["constant"] / 3
    assert all(rmse[name] < rmse["constant"] for name in rmse if name != "constant")
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r'(?:src|href)="(.{14})', page) == ["data:image/png"] * (2 + 4 * 3)
    assert "&lt;b&gt;line" in page
    assert "<b>line" not in page


def test_an_interrupted_study_resumes(train_command, simulated, compared, tmp_path, monkeypatch):
    started = []

    def interrupted(dataset, cases, recipe, run=study.run_method):
        started.append((recipe.method, recipe.seed))
        if len(started) == 3:
            raise KeyboardInterrupt
        return run(dataset, cases, recipe)

    monkeypatch.setattr(study, "run_method", interrupted)
    call = ("compare", simulated, "--out", tmp_path, "--jobs", 1, *PAIR)
    assert train_command(*call).exit_code != 0
    assert train_command(*call).exit_code == 0
    assert started[3:] == [("roa-relm", 0), ("roa-relm", 1)]
    assert results(tmp_path) == results(compared)
    train_command(*call, "--linear")
    assert len(started) == 5 + 4  # Other features, so no run is reused.


def test_a_dask_cluster_gives_the_same_results(train_command, simulated, compared, tmp_path):
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **loopback) as cluster:
        call = ("--out", tmp_path, "--scheduler", cluster.scheduler_address, *PAIR)
        assert train_command("compare", simulated, *call).exit_code == 0
        assert cluster.workers[0].state.executed_count >= 4
    assert results(tmp_path) == results(compared)


def test_a_scheduler_that_does_not_answer_is_named(train_command, simulated, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = train_command("compare", simulated, "--out", tmp_path, "--scheduler", address)
    assert result.exit_code == 2
    assert "no Dask scheduler answers" in result.stderr


@pytest.mark.parametrize(
    ("over", "jobs"), [("c-by-nodes", 2), ("agents-by-iterations", 1), ("members-by-nodes", 1)]
)
def test_a_sweep_measures_each_cell(train_command, simulated, tmp_path, over, jobs):
    grid = ("--over", over, "--first", "2,3", "--second", "4", "--repeats", 1, "--jobs", jobs)
    assert (
        train_command("sweep", simulated, "--out", tmp_path, "--preset", "paper", *grid).exit_code
        == 0
    )
    rows = results(tmp_path)
    assert [list(row.values())[1:3] for row in rows] == [["2", "4"], ["3", "4"]]
    assert rows[0]["angular_rmse"] != rows[1]["angular_rmse"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--method", "elm"), "elm has no C"),
        (("--nodes", 5), "nodes is swept"),
        (("--second", "2.5"), "nodes is 2.5"),
    ],
)
def test_a_sweep_that_makes_no_sense_is_refused(
    train_command, simulated, tmp_path, arguments, message
):
    result = train_command(
        "sweep", simulated, "--out", tmp_path, "--over", "c-by-nodes", *arguments
    )
    assert result.exit_code == 2
    assert message in result.stderr


def test_colour_differences_agree_with_scikit_image():
    rng = np.random.default_rng(0)
    standard = rng.uniform(0.05, 0.8, (10, 32, 3))
    pair = standard, standard * (1.1, 1, 0.85)
    found = differences(*pair)
    labs, hsvs = ([to(encode_srgb(each)) for each in pair] for to in (color.rgb2lab, color.rgb2hsv))
    # scikit-image's Lab is under D65, and ours under D50.
    assert found["dE00"] == pytest.approx(color.deltaE_ciede2000(*labs).mean(), rel=0.1)
    gaps = np.abs(hsvs[1] - hsvs[0])
    gaps[..., 0] = np.minimum(gaps[..., 0], 1 - gaps[..., 0])
    wanted = gaps.mean(axis=(0, 1)) * (360, 100, 100)
    np.testing.assert_allclose([found["dH"], found["dS"], found["dV"]], wanted, rtol=1e-3)


def test_the_paired_test_is_exact_when_one_side_always_wins():
    errors = np.arange(1.0, 9)
    assert paired_p(errors, errors * 1.01) == pytest.approx(2 / 2**8)
    assert paired_p(errors, errors) == 1
