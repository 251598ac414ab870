"""Teaching and reports take seconds, so they run in a process that yields to everything else."""

import os
import sys
import threading
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

from anyio import BrokenWorkerProcess, from_thread, to_process

from edge.errors import InkwatchError
from edge.web.refusal import Refusal

T = TypeVar("T")

_busy = threading.Lock()


def labour(task: Callable[[], T]) -> T:
    """Call it from a route. The task must be one that can be pickled."""
    if not _busy.acquire(blocking=False):
        message = "the box is busy with a report or with teaching; try again in a moment"
        raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, message)
    try:
        return from_thread.run(to_process.run_sync, _meekly, task)
    except BrokenWorkerProcess as error:
        raise InkwatchError("the work was cut short; the box may be out of memory") from error
    finally:
        _busy.release()


def _meekly(task: Callable[[], T]) -> T:
    if sys.platform == "linux":
        # Unlike a nice one, an idle task gives up its core the moment that a part needs it.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    return task()
