"""A study: the data, read once, and the repeated runs of each entry on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import delayed
from tqdm import tqdm

from edge.arrays import Array, Linear
from edge.errors import InkwatchError
from edge.frames.frame import Encoding
from trainer.data.dataset import Dataset
from trainer.data.labels import Label, read_labels
from trainer.data.pictures import read_pictures
from trainer.evaluation import cases_of, held_out_folds
from trainer.recipes import Recipe
from trainer.studies.baselines import BASELINES
from trainer.studies.runs import Failure, Outcome, run_baseline, run_method
from trainer.studies.store import RunStore

MAX_STUDY_FRAMES = 10_000  # Their reduced pictures stay in memory: 0.5 GB.
MAX_STUDY_PARTNERS = 16  # Per frame. Every answer of every run is kept.


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of the results. With no recipe, `method` names a baseline."""

    method: str
    recipe: Recipe | None = None
    varied: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return ", ".join([self.method, *(f"{key} {value:g}" for key, value in self.varied.items())])

    @property
    def random(self) -> bool:
        return self.recipe is not None or BASELINES[self.method].random


@dataclass(frozen=True, eq=False)
class Result:
    entry: Entry
    outcomes: list[Outcome]
    failures: list[Failure]


@dataclass(frozen=True, eq=False)
class Study:
    labels: list[Label]
    pictures: list[Linear]
    dataset: Dataset
    cases: Array

    @classmethod
    def read(cls, folder: Path, recipe: Recipe, encoding: Encoding, show_progress: bool) -> "Study":
        """All entries share the features of this recipe."""
        labels = read_labels(folder)
        if len(labels) > MAX_STUDY_FRAMES:
            raise InkwatchError(
                f"{folder}: {len(labels)} frames, and a study takes at most {MAX_STUDY_FRAMES}"
            )
        side = recipe.grid.long_side
        pictures = list(read_pictures(folder, labels, encoding, side, show_progress))
        dataset = Dataset.of(folder, labels, pictures, recipe)
        held_out_folds(dataset)
        cases = cases_of(dataset.groups, recipe.kind, MAX_STUDY_PARTNERS)
        return cls(labels, pictures, dataset, cases)

    @property
    def true_log_lights(self) -> Array:
        lights: Array = self.dataset.log_lights[self.cases[:, 0]]
        return lights

    def run(
        self,
        entries: Sequence[Entry],
        seeds: range,
        folder: Path,
        parallel: Any,
        show_progress: bool,
    ) -> list[Result]:
        """Do the runs that `folder` does not hold yet. An entry with no chance in it runs once."""
        dataset = self.dataset
        parts = dataset.views, dataset.log_lights, dataset.groups, dataset.folds, self.cases
        store = RunStore(folder, *map(np.ndarray.tobytes, parts))
        runs = {
            entry: {_key(entry, seed): seed for seed in (seeds if entry.random else seeds[:1])}
            for entry in entries
        }
        done: dict[str, Outcome | Failure] = {
            key: saved for keys in runs.values() for key in keys if (saved := store.load(key))
        }
        baseline_rows = cache(lambda name: BASELINES[name].rows(self.pictures))
        pending = [
            delayed(_keyed)(key, self._task(entry, seed, baseline_rows))
            for entry, keys in runs.items()
            for key, seed in keys.items()
            if key not in done
        ]
        total, hidden = len(done) + len(pending), not show_progress
        with tqdm(
            desc="Running", total=total, initial=len(done), unit="run", disable=hidden
        ) as bar:
            for key, outcome in parallel(pending):
                if isinstance(outcome, Outcome):
                    store.save(key, outcome)
                done[key] = outcome
                bar.update()
        return [_result(entry, [done[key] for key in keys]) for entry, keys in runs.items()]

    def _task(
        self, entry: Entry, seed: int, baseline_rows: Callable[[str], Any]
    ) -> Callable[[], Outcome | Failure]:
        if entry.recipe is None:
            rows = baseline_rows(entry.method)
            return partial(run_baseline, self.dataset, self.cases, entry.method, rows, seed)
        recipe = entry.recipe.model_copy(update={"seed": seed})
        return partial(run_method, self.dataset, self.cases, recipe)


def _key(entry: Entry, seed: int) -> str:
    return (
        f"{entry.recipe.model_dump_json(exclude={'seed'}) if entry.recipe else entry.method} {seed}"
    )


def _keyed(key: str, task: Callable[[], Outcome | Failure]) -> tuple[str, Outcome | Failure]:
    return key, task()


def _result(entry: Entry, runs: list[Outcome | Failure]) -> Result:
    outcomes = [run for run in runs if isinstance(run, Outcome)]
    return Result(entry, outcomes, [run for run in runs if isinstance(run, Failure)])
