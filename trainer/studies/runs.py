"""One run: a method or baseline with one seed, trained and tested on every fold."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.model import LightModel
from trainer.data.dataset import Dataset
from trainer.evaluation import answers, held_out_folds
from trainer.recipes import Recipe
from trainer.studies.baselines import BASELINES
from trainer.training import train


@dataclass(frozen=True, eq=False)
class Outcome:
    log_lights: Array  # The answer to each case.
    seconds: float  # Of processor time, to train for one fold.
    curve: Array  # Rows of evaluations and fitness, from the first fold's search.


@dataclass(frozen=True)
class Failure:
    """A method that cannot be fitted to this data is a finding, and the other runs go on."""

    cause: str


def run_method(dataset: Dataset, cases: Array, recipe: Recipe) -> Outcome | Failure:
    found, seconds, curves = np.empty((len(cases), 3)), [], []
    for held in held_out_folds(dataset):
        start = time.thread_time()
        try:
            trained = train(dataset.select(~held), recipe)
        except InkwatchError as error:
            return Failure(str(error))
        seconds.append(time.thread_time() - start)
        curves.append(trained.curve)
        asked = held[cases[:, 0]]
        model = LightModel(trained.content, recipe.method, recipe.kind)
        found[asked] = answers(model, dataset, cases[asked])
    return Outcome(found, float(np.mean(seconds)), np.reshape(curves[0], (-1, 2)))


def run_baseline(dataset: Dataset, cases: Array, name: str, rows: Any, seed: int) -> Outcome:
    lights, folds = np.empty((len(dataset), 3)), held_out_folds(dataset)
    with threadpool_limits(1):
        start = time.thread_time()
        for held in folds:
            lights[held] = BASELINES[name].estimate(
                rows, dataset.log_lights, dataset.groups, held, seed
            )
        seconds = (time.thread_time() - start) / len(folds)
    goldens_off = (lights - dataset.log_lights)[cases[:, 1:]].sum(axis=1)
    return Outcome(lights[cases[:, 0]] - goldens_off, seconds, np.empty((0, 2)))
