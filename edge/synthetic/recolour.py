"""Faults of a known size, made on a finished picture."""

import numpy as np

from edge.arrays import Array
from edge.colour.difference import FORMULAS, Formula
from edge.colour.lab import lab_to_xyz, rgb_to_lab

DIRECTIONS = {
    "darker": (-1, 0, 0),
    "lighter": (1, 0, 0),
    "redder": (0, 1, 0),
    "greener": (0, -1, 0),
    "yellower": (0, 0, 1),
    "bluer": (0, 0, -1),
}


def recoloured(
    colours: Array, direction: str, delta_e: float, to_xyz: Array, formula: Formula = "de2000"
) -> Array:
    """Linear RGB colours, each moved by `delta_e` along one axis of Lab. They are not clipped."""
    lab = rgb_to_lab(colours, to_xyz)
    step = np.broadcast_to(np.multiply(DIRECTIONS[direction], delta_e), lab.shape)
    for _ in range(4):
        step = step * delta_e / FORMULAS[formula](lab, lab + step).delta_e[..., None]
    moved: Array = lab_to_xyz(lab + step) @ np.linalg.inv(to_xyz).T
    return moved
