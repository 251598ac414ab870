import shutil
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import InkwatchError
from edge.frames.frame import Encoding
from trainer import evaluation
from trainer.data.dataset import load_dataset
from trainer.data.pairs import pair_batches
from trainer.recipes import Recipe
from trainer.training import train


@pytest.fixture
def load(simulated, tmp_path):
    """Loads a DATASET with the images a to e and the given labels.csv."""
    for name, image in zip("abcde", sorted(simulated.glob("*.png")), strict=False):
        shutil.copy(image, tmp_path / name)
    (tmp_path / "broken").write_text("no picture")

    def load(labels, kind="blind"):
        (tmp_path / "labels.csv").write_bytes(labels)
        return load_dataset(tmp_path, Recipe(kind=kind), Encoding.SRGB)

    return load


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (b"", "no header"),
        (b"file,r,g,b\n", "no frames"),
        (b"file,r,b\na,1,1", "line 1: the header"),
        (b"file,r,g\na,0.5,0.5", "line 2: without b"),
        (b"file,r,g,b\na,0,3,0,4,0,3", "line 2: '4' is in a column that has no header"),
        (b"file;r;g;b\na;1.200;950;1.100", "line 2: .*thousands separators"),
        (b"file,r,g,b,card\na,1,1,1,3 4", "line 2: card is '3 4'"),
        (b"file,r,g,b,card\na,1,1,1,140 0 20 20", "line 2: the card .* is not within"),
        (b"file,r,g,b,grup\na,1,1,1,x", "line 1: the header"),
        (b"file,r,g,b\na,1,1,1\n\nb,1,1", "line 4: b is empty"),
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


@pytest.mark.parametrize(
    "labels",
    [
        b"\xef\xbb\xbfFile;R;G;B;Group\r\na;0,25;0,5;0,25;x\r\nsub\\b;0,5;0,375;0,125;x\r\n",
        b"Lamp test, May;;;\n\n;file;r;g;b;group;\n;;;\n;A;0.25;0.5;0.25;X;\n;SUB/b;4;3;1;x;\n",
        b'sep=,\nfile, r, g, b, group\n"a", "0,25", "0,5", "0,25", x\n.\\sub\\b,4,3,1,x',
        b"group\tfile\tr\tg\nx\ta\t0.25\t0.5\nx\tsub/b\t0.5\t0.375\n",
    ],
)
def test_labels_from_a_spreadsheet_or_a_light_meter_give_the_same_data(load, tmp_path, labels):
    (tmp_path / "sub").mkdir()
    (tmp_path / "b").rename(tmp_path / "sub" / "b")
    plain = load(b"file,r,g,b,group\na,0.25,0.5,0.25,x\nsub/b,0.5,0.375,0.125,x\n")
    dataset = load(labels)
    np.testing.assert_array_equal(dataset.views, plain.views)
    np.testing.assert_allclose(dataset.log_lights, plain.log_lights, atol=1e-12)
    assert dataset.groups.tolist() == [0, 0]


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
    dataset = load_dataset(simulated, Recipe(kind="blind"), Encoding.SRGB)
    evaluation.cross_validate(dataset, Recipe(kind="blind", method="relm", nodes=10))
    assert tested_on == [set(range(fold, 12, 3)) for fold in range(3)]
    assert trained_on == [set(range(12)) - held for held in tested_on]


def test_a_fit_that_cannot_be_solved_says_so(simulated):
    dataset = load_dataset(simulated, Recipe(kind="blind"), Encoding.SRGB)
    with pytest.raises(InkwatchError, match="smaller C"):
        train(dataset, Recipe(kind="blind", method="relm").model_copy(update={"C": 1e30}))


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
