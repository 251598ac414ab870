"""Angular errors on held-out folds, measured through the exported model as the box runs it."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import LightModel, model_input
from edge.light.von_kries import angle_between
from trainer.data.dataset import Dataset
from trainer.data.pairs import pair_batches
from trainer.training import Recipe, train

# Per frame. Up to here every pair is measured; beyond it the work grows only with the frames.
MAX_TEST_PARTNERS = 1000


@dataclass(frozen=True)
class Summary:
    """Of angular errors, in degrees."""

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


def cross_validate(dataset: Dataset, recipe: Recipe, show_progress: bool = False) -> Array:
    """The errors on each fold of a model that was trained on the others."""
    folds = np.unique(dataset.folds)
    if len(folds) < 2:
        raise InkwatchError(
            f"{dataset.folder}: all frames are in one group or fold, so none can be held out"
        )
    errors = []
    for fold in folds:
        held = dataset.folds == fold
        content = train(dataset.select(~held), recipe, show_progress)
        model = LightModel(content, f"the model without fold {fold}", recipe.kind)
        errors.append(angular_errors(model, dataset.select(held)))
    return np.concatenate(errors)


def angular_errors(model: LightModel, dataset: Dataset) -> Array:
    """One error per frame or, for a relative model, per ordered pair within a group."""
    estimates, lights = dataset.estimates, np.exp(dataset.log_lights)
    if model.card.kind == "blind":
        return angle_between(np.exp(model.predict(model_input(estimates))), lights)
    errors = [np.empty(0)]
    for pairs in pair_batches(dataset.groups, MAX_TEST_PARTNERS):
        for frames, goldens in (pairs, pairs[::-1]):
            gains = np.exp(model.predict(model_input(estimates[frames] - estimates[goldens])))
            errors.append(angle_between(lights[goldens] * gains, lights[frames]))
    return np.concatenate(errors)
