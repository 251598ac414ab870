"""Every method, through its exported file and the box's own code."""

from functools import cache

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from edge.frames.frame import Encoding, Frame, reduce
from edge.light.grey_edge import FeatureGrid, grey_edge
from edge.light.model import LightModel
from edge.light.von_kries import angle_between
from trainer.data.dataset import load_dataset
from trainer.evaluation import Summary, angular_errors, cases_of, cross_validate
from trainer.recipes import METHODS, Recipe, make_recipe
from trainer.training import train

QUICK = {"nodes": 16, "agents": 5, "evaluations": 12, "crops": 1, "spread": 0.5, "whitening": 0}
PHOTO = reduce(Frame(data.coffee()[..., ::-1].copy()), 76) * np.float32(0.5)


@cache
def loaded(folder, encoding, scales, cues, crops):
    return load_dataset(
        folder, Recipe(kind="blind", scales=scales, cues=cues, crops=crops), encoding
    )


def features_for(recipe, folder, encoding=Encoding.SRGB):
    return loaded(folder, encoding, recipe.scales, recipe.cues, recipe.crops)


@pytest.mark.parametrize("kind", ["blind", "relative"])
@pytest.mark.parametrize(("preset", "node"), [("best", "sigmoid"), ("paper", "rbf")])
@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_and_runs_on_the_box(simulated, method, preset, node, kind):
    recipe = make_recipe(kind, method, preset, node=node, C=100, **QUICK)
    dataset = features_for(recipe, simulated)
    model = LightModel(train(dataset, recipe).content, method, kind)
    lights = np.exp(dataset.log_lights)
    constant = angle_between(lights, np.exp(dataset.log_lights.mean(axis=0)))
    assert angular_errors(model, dataset).mean() < 0.7 * constant.mean()
    estimates = grey_edge(PHOTO, model.grid)
    if kind == "blind":
        assert model.illuminant(estimates).min() > 0
    else:
        np.testing.assert_array_equal(model.gains(estimates, estimates), 1)


def test_the_paper_preset_takes_r_and_g_as_they_are(simulated):
    recipe = make_recipe("blind", "relm", "paper")
    dataset = features_for(recipe, simulated)
    model = LightModel(train(dataset, recipe).content, "paper", "blind")
    graph = onnx.load_from_string(model.content).graph
    arrays = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    X, T = (
        (np.exp(logs) / np.exp(logs).sum(axis=-1, keepdims=True))[..., :2].reshape(len(logs), -1)
        for logs in (dataset.estimates, dataset.log_lights)
    )
    H = 1 / (1 + np.exp(-X @ arrays["W"] - arrays["b"]))
    wanted = H @ np.linalg.inv(H.T @ H + np.eye(100) / 125) @ H.T @ T
    found = [model.illuminant(estimates)[:2] for estimates in dataset.estimates]
    np.testing.assert_allclose(found, wanted, atol=1e-4)


@given(st.lists(st.floats(0.3, 1.8), min_size=3, max_size=3))
def test_every_cue_follows_the_light(gains):
    grid = FeatureGrid(cues=True)
    moved = grey_edge(PHOTO * np.float32(gains), grid) - grey_edge(PHOTO, grid)
    np.testing.assert_allclose(moved, np.tile(np.log(gains), (grid.count, 1)), atol=0.01)


def test_cues_of_a_flat_picture_are_its_colour():
    colour = np.float32([0.5, 0.3, 0.1])
    estimates = grey_edge(np.tile(colour, (20, 20, 1)), FeatureGrid(cues=True))
    assert angle_between(np.exp(estimates), colour).max() < 0.1


@pytest.mark.parametrize(
    ("name", "kind", "targets"),
    [
        ("printouts-canon", "blind", {"rmse": 2.0}),
        ("printouts-nikon", "blind", {"rmse": 2.3}),
        ("printouts-canon", "relative", {"rmse": 0.9}),
        ("printouts-nikon", "relative", {"rmse": 0.9}),
        ("gehler-shi", "blind", {"mean": 2.4, "median": 1.6}),
    ],
)
def test_the_defaults_meet_their_targets_on_real_pictures(shared_data, name, kind, targets):
    recipe = make_recipe(kind)
    dataset = features_for(recipe, shared_data / name, Encoding.LINEAR)
    summary = Summary.of(cross_validate(dataset, recipe))
    for statistic, target in targets.items():
        assert getattr(summary, statistic) <= target


@pytest.mark.parametrize("kind", ["blind", "relative"])
def test_a_model_trained_under_five_lamps_follows_other_lights(shared_data, kind):
    """A model that snapped to the lamps would follow none of a small change. `-s` prints it."""
    recipe = make_recipe(kind)
    dataset = features_for(recipe, shared_data / "printouts-canon", Encoding.LINEAR)
    model = LightModel(train(dataset.select(dataset.folds != 0), recipe).content, "test", kind)
    held = dataset.select(dataset.folds == 0)
    estimates, *golden = held.estimates[cases_of(held.groups, kind, 16).T]
    for name, change in (("warmer", (0.02, 0, -0.02)), ("greener", (-0.01, 0.02, -0.01))):
        moved = model.log_lights(estimates + change, *golden) - model.log_lights(estimates, *golden)
        share = np.median(moved @ change) / np.dot(change, change)
        print(f"\n{kind}, {name}: follows {share:.0%}")
        assert 0.4 < share < 1.1
