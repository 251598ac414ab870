"""Where runs are done: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, parallel_config

from edge.errors import InkwatchError

CONNECT_SECONDS = 10  # For the scheduler to answer, and again for a worker to join it.


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[Any]:
    """A joblib.Parallel that yields results as they come. By default it uses every core."""
    if scheduler is None:
        yield Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
        return
    with _connect(scheduler), parallel_config(backend="dask"):
        yield Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise InkwatchError(
            "--scheduler needs the cluster extra; in inkwatch's source folder, run:"
            " pip install '.[cluster]'"
        ) from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InkwatchError(f"{scheduler}: no Dask scheduler answers there: {error}") from error
    try:
        client.wait_for_workers(1, CONNECT_SECONDS)
    except TimeoutError as error:
        client.close()  # type: ignore[no-untyped-call]
        raise InkwatchError(f"{scheduler}: this Dask scheduler has no workers") from error
    return client
