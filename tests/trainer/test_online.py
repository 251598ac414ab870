import shutil

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from edge.frames.frame import Encoding
from edge.light.model import LightModel, without_level
from trainer.data.dataset import load_dataset
from trainer.data.examples import make_examples
from trainer.learners.relm import RELM
from trainer.memory import MEMORY_KEY
from trainer.online import OnlineModel

QUICK = ("--nodes", 20, "--evaluations", 12, "--crops", 1)


def part_of(simulated, folder, rows):
    header, *lines = (simulated / "labels.csv").read_text().splitlines()
    shutil.copytree(simulated, folder)
    (folder / "labels.csv").write_text("\n".join([header, *lines[rows]]))
    return folder


@given(st.integers(0, 2**32 - 1), st.sets(st.integers(1, 79), max_size=10))
def test_rows_in_any_blocks_give_the_batch_fit(seed, cuts):
    X, y = np.random.default_rng(seed).normal(size=(2, 80, 3))
    online, batch = (RELM(25, spread=None, random_state=seed) for _ in range(2))
    for rows in np.split(np.arange(80), sorted(cuts)):
        online.partial_fit(X[rows], y[rows])
    np.testing.assert_allclose(online.predict(X), batch.fit(X, y).predict(X), atol=1e-8)


@pytest.mark.parametrize(
    ("kind", "flags", "later"),
    [
        ("blind", ("--method", "oselm"), slice(32, None)),
        ("blind", ("--method", "rf-de-oselm", "--node", "rbf"), slice(None)),
        ("relative", ("--method", "pso-oselm", "--relative"), slice(32, None)),
        ("relative", ("--method", "rf-oselm", "--relative"), slice(None)),
    ],
)
def test_updates_without_the_old_frames_equal_the_batch_fit(
    train_command, simulated, tmp_path, kind, flags, later
):
    path = tmp_path / "line.onnx"
    first = part_of(simulated, tmp_path / "first", slice(20))
    assert train_command("fit", first, "--out", path, *QUICK, *flags).exit_code == 0
    before = OnlineModel.open(path)
    shutil.rmtree(first)
    # The last folder may list frames that the model knows. They must not count twice.
    for name, rows in (("second", slice(20, 32)), ("third", later)):
        result = train_command(
            "update", path, part_of(simulated, tmp_path / name, rows), "--out", path
        )
        assert result.exit_code == 0
    assert "16 new frames" in result.stdout
    rows = make_examples(load_dataset(simulated, before.recipe, Encoding.SRGB), before.recipe)
    ridge = Ridge(alpha=1 / before.recipe.C, fit_intercept=False, solver="svd")
    hiddens = [front.apply(rows.features) for front, _ in before.memory.members]
    batch = np.mean([ridge.fit(H, rows.targets, rows.weights).predict(H) for H in hiddens], axis=0)
    model = LightModel.open(path, kind)
    np.testing.assert_allclose(model.predict(rows.features), without_level(batch), atol=5e-5)
    assert model.card.provenance["frames"] == 48


def test_an_update_that_cannot_be_done_says_why_and_changes_nothing(
    train_command, simulated, tmp_path
):
    path = tmp_path / "line.onnx"

    def refusal():
        before = path.read_bytes()
        result = train_command("update", path, simulated, "--out", path)
        assert (result.exit_code, path.read_bytes()) == (2, before)
        return result.stderr

    train_command("fit", simulated, "--out", path, "--method", "relm", *QUICK)
    assert "cannot go on learning" in refusal()
    train_command("fit", simulated, "--out", path, "--method", "oselm", *QUICK)
    assert "all of this already" in refusal()
    model = onnx.load(path)
    (memory,) = (entry for entry in model.metadata_props if entry.key == MEMORY_KEY)
    memory.value = memory.value[:2000]
    onnx.save(model, path)
    assert "its memory cannot be read" in refusal()
