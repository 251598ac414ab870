import shutil
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import InkwatchError
from edge.frames.frame import Encoding
from edge.light.grey_edge import FeatureGrid
from trainer import evaluation
from trainer.data.dataset import load_dataset
from trainer.data.pairs import pair_batches
from trainer.training import Recipe, train


@pytest.fixture
def load(simulated, tmp_path):
    """Loads a DATASET with the images a to e and the given labels.csv."""
    for name, image in zip("abcde", sorted(simulated.glob("*.png")), strict=False):
        shutil.copy(image, tmp_path / name)
    (tmp_path / "broken").write_text("no picture")

    def load(labels, kind="blind"):
        (tmp_path / "labels.csv").write_bytes(labels)
        return load_dataset(tmp_path, kind, Encoding.SRGB, FeatureGrid())

    return load


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (b"", "no frames"),
        (b"file,r,g,b\n", "no frames"),
        (b"file,r,g\na,1,1", "line 1: the header"),
        (b"file,r,g,b,grup\na,1,1,1,x", "line 1: the header"),
        (b"file,r,g,b\na,1,1,1\n\nb,1,1", "line 4: 3 values"),
        (b"file,r,g,b\na,1,one,1", "line 2: g is 'one'"),
        (b"file,r,g,b\na,nan,1,1", "line 2: r is 'nan'"),
        (b"file,r,g,b\na,1,1,0", "line 2: b is '0'"),
        (b"file,r,g,b,group\na,1,1,1,", "line 2: group is empty"),
        (b"file,r,g,b\na,1,1,1\nz,1,1,1", "line 3: .*z: no such file"),
        (b"file,r,g,b\na,1,1,1\n./a,1,1,1", "line 3: ./a is listed twice"),
        (b"file,r,g,b\na,1,1,1\nbroken,1,1,1", "line 3: .*not a PNG"),
        (b"file,r,g,b\n\xe9,1,1,1", "not UTF-8"),
        (b"file,r,g,b,group,fold\na,1,1,1,x,1\nb,1,1,1,x,2", "line 3: group x is in folds 1 and 2"),
    ],
)
def test_bad_labels_are_named_with_their_line(load, labels, message):
    with pytest.raises(InkwatchError, match=f"labels.csv.*{message}"):
        load(labels)


def test_a_relative_model_needs_groups(load):
    with pytest.raises(InkwatchError, match="group column"):
        load(b"file,r,g,b\na,1,1,1\nb,1,1,1", "relative")


def test_groups_go_to_folds_by_name(load):
    dataset = load(b"file,r,g,b,group\na,1,1,1,z\nb,1,1,1,x\nc,1,1,1,y\nd,1,1,1,w\ne,1,1,1,x")
    assert dataset.folds.tolist() == [0, 1, 2, 0, 1]


def test_given_folds_are_kept_and_the_level_of_a_light_is_dropped(load):
    dataset = load(b"\xef\xbb\xbffile,r,g,b,fold\r\na,1,2,3,7\r\nb,10,20,30,7\r\nc,1,1,1,9\r\n")
    assert dataset.folds.tolist() == ["7", "7", "9"]
    np.testing.assert_allclose(dataset.log_lights[0], dataset.log_lights[1])


def test_no_model_is_tested_on_a_group_that_it_was_trained_on(simulated, monkeypatch):
    trained_on, tested_on = [], []

    def watched_train(dataset, *arguments):
        trained_on.append(set(dataset.groups))
        return train(dataset, *arguments)

    def watched_errors(model, dataset, measure=evaluation.angular_errors):
        tested_on.append(set(dataset.groups))
        return measure(model, dataset)

    monkeypatch.setattr(evaluation, "train", watched_train)
    monkeypatch.setattr(evaluation, "angular_errors", watched_errors)
    dataset = load_dataset(simulated, "blind", Encoding.SRGB, FeatureGrid())
    evaluation.cross_validate(dataset, Recipe("blind", "relm", nodes=10))
    assert tested_on == [set(range(fold, 12, 3)) for fold in range(3)]
    assert trained_on == [set(range(12)) - held for held in tested_on]


def test_a_fit_that_cannot_be_solved_says_so(simulated):
    dataset = load_dataset(simulated, "blind", Encoding.SRGB, FeatureGrid())
    with pytest.raises(InkwatchError, match="smaller C"):
        train(dataset, Recipe("blind", "relm", C=1e30))


def pairs_of(groups, max_partners):
    batches = pair_batches(np.array(groups), max_partners)
    return sorted(tuple(sorted(pair)) for batch in batches for pair in zip(*batch, strict=True))


@given(st.lists(st.integers(0, 3), min_size=1, max_size=16))
def test_small_groups_give_every_pair_once(groups):
    everyone = combinations(range(len(groups)), 2)
    assert pairs_of(groups, 16) == [(a, b) for a, b in everyone if groups[a] == groups[b]]


@given(st.integers(17, 600))
def test_a_large_group_gives_each_frame_a_bounded_number_of_partners(size):
    pairs = pairs_of([0] * size, 16)
    partners = Counter(frame for pair in pairs for frame in pair)
    assert len(set(pairs)) == len(pairs)
    assert len(partners) == size
    assert set(partners.values()) <= {15, 16}
