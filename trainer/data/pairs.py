"""Pairs of frames within a group, for relative models."""

from collections.abc import Iterator

import numpy as np

from edge.arrays import Array


def pair_batches(groups: Array, max_partners: int) -> Iterator[tuple[Array, Array]]:
    """Indices of frames and of their goldens, with each pair in one order only.

    A frame is paired with all others of its group, or with `max_partners` of them if there are
    more. No batch is longer than its group.
    """
    by_group = np.argsort(groups, kind="stable")
    for members in np.split(by_group, np.flatnonzero(np.diff(groups[by_group])) + 1):
        size = len(members)
        # The frames stand in a ring. Steps of all lengths are taken, because neighbours in a
        # recording tend to share their light.
        steps = np.linspace(1, size // 2, min(size, max_partners) // 2).round().astype(int)
        for step in steps:
            count = step if 2 * step == size else size  # Half way round, pairs would come twice.
            yield members[:count], np.roll(members, -step)[:count]


def all_pairs(groups: Array, max_partners: int) -> Array:
    """The same, as rows of a frame and its golden."""
    batches = map(np.column_stack, pair_batches(groups, max_partners))
    return np.concatenate([np.empty((0, 2), int), *batches])
