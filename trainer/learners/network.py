"""A fitted machine's arrays: what is exported, and what an online model remembers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.utils import gen_batches

from edge.arrays import Array
from trainer.learners.hidden import HiddenLayer
from trainer.learners.scaling import Scaling
from trainer.learners.solvers import Block

BLOCK_ROWS = 2048  # Rows of H in memory at once.


@dataclass(frozen=True, eq=False)
class Front:
    """From features to H. With a `mirror` of signs, H(x) is nodes(x) - nodes(x mirror)."""

    scaling: Scaling
    layer: HiddenLayer
    mirror: Array | None

    def apply(self, features: Array) -> Array:
        return self.layer.apply(*layer_inputs(self.scaling, self.mirror, features))

    def blocks(self, features: Array, targets: Array, weights: Array) -> Iterator[Block]:
        for rows in gen_batches(len(features), BLOCK_ROWS):
            roots = np.sqrt(weights[rows])[:, None]
            yield self.apply(features[rows]) * roots, targets[rows] * roots


@dataclass(frozen=True, eq=False)
class Network:
    front: Front
    beta: Array

    def predict(self, features: Array) -> Array:
        batches = gen_batches(len(features), BLOCK_ROWS)
        return np.concatenate([self.front.apply(features[rows]) @ self.beta for rows in batches])


def layer_inputs(
    scaling: Scaling, mirror: Array | None, features: Array
) -> tuple[Array, Array | None]:
    return scaling.apply(features), None if mirror is None else scaling.apply(features * mirror)
