"""The mean of several machines. With `rotated` members it is a rotation forest."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin, clone

from edge.arrays import Array
from trainer.learners.network import Front
from trainer.learners.relm import RELM
from trainer.learners.solvers import Sums


class Ensemble(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """`size` copies of `machine`. The first keeps its seed, so one copy is the machine."""

    def __init__(self, machine: RELM, size: int = 1) -> None:
        self.machine = machine
        self.size = size

    def fit(
        self, X: Array, y: Array, sample_weight: Array | None = None, groups: Array | None = None
    ) -> Self:
        first = self.machine.random_state
        others = np.random.default_rng(first).integers(2**32, size=self.size - 1).tolist()
        self.members_: list[RELM] = [
            clone(self.machine).set_params(random_state=seed).fit(X, y, sample_weight, groups)
            for seed in (first, *others)
        ]
        return self

    def partial_fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        if not hasattr(self, "members_"):
            return self.fit(X, y, sample_weight)
        for member in self.members_:
            member.partial_fit(X, y, sample_weight)
        return self

    def resume(self, members: Iterable[tuple[Front, Sums]]) -> Self:
        self.members_ = [clone(self.machine).resume(*member) for member in members]
        return self

    def predict(self, X: Array) -> Array:
        mean: Array = np.mean([member.predict(X) for member in self.members_], axis=0)
        return mean
