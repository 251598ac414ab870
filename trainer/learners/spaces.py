"""What a search may vary: every weight of the hidden layer, or one gain for each estimate."""

from dataclasses import replace

import numpy as np

from edge.arrays import Array
from trainer.learners.fitness import Trial
from trainer.learners.hidden import HiddenLayer, Node
from trainer.optimisers.search import Objective

RADIAL_BIASES = (1e-3, 1.0)  # The papers' (0, 1]. At 0 a node would be a constant.
MAX_LOG_GAIN = 1.5
# What the largest gains add to the error, as a share of it. Without this, the search fits the
# groups that it holds out.
GAIN_PENALTY = 0.1
GAIN_NODES = 150  # Gains are tried on this many of the nodes, which is many times as fast.


def weight_bounds(
    features: int, nodes: int, node: Node, biases: tuple[float, float]
) -> tuple[Array, Array]:
    """The bounds of a position for `HiddenLayer.at`."""
    least, most = RADIAL_BIASES if node == "rbf" else biases
    counts = [features * nodes, nodes]
    return np.repeat([-1.0, least], counts), np.repeat([1.0, most], counts)


def gains_at(position: Array, features: int) -> Array:
    """The two features of an estimate share a gain. The origin changes nothing."""
    gains: Array = np.exp(MAX_LOG_GAIN * position).repeat(2)[:features]
    return gains


def gain_objective(trial: Trial, layer: HiddenLayer) -> Objective:
    features, nodes = layer.weights.shape
    few = HiddenLayer(layer.weights[:, :GAIN_NODES], layer.biases[:GAIN_NODES], layer.node)
    trial = replace(trial, C=trial.C * nodes / len(few.biases))

    def fitness(position: Array) -> float:
        error = trial.with_gains(gains_at(position, features)).error(few)
        return error * (1 + GAIN_PENALTY * float(np.square(position).mean()))

    bound = np.ones((features + 1) // 2)
    objective = Objective(fitness, -bound, bound)
    objective.visit(np.zeros_like(bound))  # The machine without a search is the one to beat.
    return objective
