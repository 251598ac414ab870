"""The hidden layer, of sigmoid or radial-basis nodes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from edge.arrays import Array

Node = Literal["sigmoid", "rbf"]


@dataclass(frozen=True, eq=False)
class HiddenLayer:
    """Nodes g(xw + b), or exp(-b |x - w|^2 / d) for d features."""

    weights: Array
    biases: Array
    node: Node

    @classmethod
    def at(cls, position: Array, nodes: int, node: Node) -> "HiddenLayer":
        """The layer that an optimiser's position stands for: W row by row, then b."""
        rows = position.reshape(-1, nodes)
        return cls(rows[:-1], rows[-1], node)

    def apply(self, scaled: Array, mirrored: Array | None = None) -> Array:
        """H. With `mirrored`, the nodes' answers to that are taken off."""
        outputs = self._answer(scaled)
        if mirrored is not None:
            outputs -= self._answer(mirrored)
        return outputs

    def radial_terms(self) -> tuple[Array, Array, Array]:
        """A, c and k, such that a radial node's exponent is xA + c + k |x|^2."""
        k = -self.biases / len(self.weights)
        return -2 * k * self.weights, k * np.square(self.weights).sum(axis=0), k

    def _answer(self, scaled: Array) -> Array:
        if self.node == "sigmoid":
            drive = scaled @ self.weights
            drive += self.biases
            return _sigmoid(drive)
        A, c, k = self.radial_terms()
        exponent = scaled @ A + c + np.square(scaled).sum(axis=1, keepdims=True) * k
        outputs: Array = np.exp(exponent)
        return outputs


def _sigmoid(values: Array) -> Array:
    """In place, through tanh, which numpy vectorises and which cannot overflow."""
    values *= 0.5
    np.tanh(values, out=values)
    values += 1
    values *= 0.5
    return values
