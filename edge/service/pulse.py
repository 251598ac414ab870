"""Tells a thread that is busy from one that hangs."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

SLOW_TASK_S = 30.0  # To open a job or a camera, or write a file; ample for a tired SD card.


class Pulse:
    def __init__(self) -> None:
        self._due = math.inf

    @contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        self._due = time.monotonic() + seconds
        try:
            yield
        finally:
            self._due = math.inf

    def is_stalled(self, now: float) -> bool:
        return now > self._due
