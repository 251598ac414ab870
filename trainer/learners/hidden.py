"""The hidden layer of sigmoid nodes."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array


@dataclass(frozen=True, eq=False)
class HiddenLayer:
    """Nodes g(xW + b) or, if `odd`, g(xW + b) - g(-xW + b), which change sign with x."""

    weights: Array
    biases: Array
    odd: bool

    @classmethod
    def at(cls, position: Array, nodes: int, odd: bool) -> "HiddenLayer":
        """The layer that an optimiser's position stands for: W row by row, then b."""
        rows = position.reshape(-1, nodes)
        return cls(rows[:-1], rows[-1], odd)

    def apply(self, scaled: Array) -> Array:
        drive = scaled @ self.weights
        outputs = _sigmoid(self.biases + drive)
        if self.odd:
            outputs -= _sigmoid(self.biases - drive)
        return outputs


def _sigmoid(values: Array) -> Array:
    """In place, through tanh, which numpy vectorises and which cannot overflow."""
    values *= 0.5
    np.tanh(values, out=values)
    values += 1
    values *= 0.5
    return values
