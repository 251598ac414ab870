"""Contenders take turns on one core, so that whatever slows the machine slows them all."""

import time
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import TypeVar

Contender = Callable[[], float]  # Does its work once, and returns the seconds that it took.
Key = TypeVar("Key")
Input = TypeVar("Input")


def timed(
    work: Callable[[Input], object],
    inputs: Sequence[Input],
    clock: Callable[[], float] = time.process_time,
) -> Contender:
    """Processor time leaves out the waits for other programs, though not their use of the cache."""
    following = cycle(inputs)

    def run() -> float:
        given = next(following)
        started = clock()
        work(given)
        return clock() - started

    return run


def take_turns(
    contenders: Mapping[Key, Contender], rounds: int, burst: int = 1
) -> dict[Key, list[float]]:
    """A turn is `burst` runs in a row, and every run counts."""
    times: dict[Key, list[float]] = {key: [] for key in contenders}
    for _ in range(rounds):
        for key, contender in contenders.items():
            times[key] += [contender() for _ in range(burst)]
    return times
