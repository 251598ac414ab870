"""Errors on held-out folds, measured through the exported model as the box runs it."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import Kind, LightModel
from edge.light.von_kries import angle_between
from trainer.data.dataset import Dataset
from trainer.data.pairs import all_pairs
from trainer.learners.network import BLOCK_ROWS
from trainer.recipes import Recipe
from trainer.training import train

# Per frame. Up to here every pair is measured; beyond it the work grows only with the frames.
MAX_TEST_PARTNERS = 1000


@dataclass(frozen=True)
class Summary:
    """Of errors: angular ones are in degrees."""

    rmse: float
    mean: float
    median: float
    max: float
    count: int

    @classmethod
    def of(cls, errors: Array) -> "Summary":
        return cls(
            rmse=float(np.sqrt(np.square(errors).mean())),
            mean=float(errors.mean()),
            median=float(np.median(errors)),
            max=float(errors.max()),
            count=len(errors),
        )


def held_out_folds(dataset: Dataset) -> list[Array]:
    """For each fold, which frames are in it."""
    folds = np.unique(dataset.folds)
    if len(folds) < 2:
        raise InkwatchError(
            f"{dataset.folder}: all frames are in one group or fold, so none can be held out"
        )
    return [dataset.folds == fold for fold in folds]


def cross_validate(dataset: Dataset, recipe: Recipe, show_progress: bool = False) -> Array:
    """The errors on each fold of a model that was trained on the others."""
    errors = []
    for held in held_out_folds(dataset):
        content = train(dataset.select(~held), recipe, show_progress).content
        model = LightModel(content, "the model without one fold", recipe.kind)
        errors.append(angular_errors(model, dataset.select(held)))
    return np.concatenate(errors)


def angular_errors(model: LightModel, dataset: Dataset) -> Array:
    cases = cases_of(dataset.groups, model.card.kind, MAX_TEST_PARTNERS)
    found = answers(model, dataset, cases)
    return angle_between(np.exp(found), np.exp(dataset.log_lights[cases[:, 0]]))


def cases_of(groups: Array, kind: Kind, max_partners: int) -> Array:
    """What a model is asked: rows of one frame or, if it is relative, of a frame and its golden."""
    if kind == "blind":
        return np.arange(len(groups))[:, None]
    pairs = all_pairs(groups, max_partners)
    return np.concatenate([pairs, pairs[:, ::-1]])


def answers(model: LightModel, dataset: Dataset, cases: Array) -> Array:
    """The log light of each case's frame. A relative model's is the golden's times the gains."""
    found = np.empty((len(cases), 3))
    for start in range(0, len(cases), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        found[rows] = model.log_lights(*dataset.estimates[cases[rows].T])
    found += dataset.log_lights[cases[:, 1:]].sum(axis=1)
    return found
