"""Runs the partitions' work on a Dask cluster. Only summaries and the sample come back."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from featureaudit.errors import AuditError, InputError
from featureaudit.execution.workers import Item, Output, Threads, Workers

PATIENCE = 15  # Seconds to wait for the scheduler, or for a worker when there is none.


class Cluster:
    remote = True

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address

    def map(self, work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """The scheduler gives a lost worker's tasks to another, and they give the same outcome."""
        ahead = 2 * max(sum(self._client.nthreads().values()), 1)
        running: deque[Any] = deque()
        for item in items:
            # Wrapped, so that Dask does not search the item for tasks of its own.
            running.append(self._client.submit(_Call(work, item), pure=False))
            if len(running) > ahead:
                yield self._outcome(running.popleft())
        while running:
            yield self._outcome(running.popleft())

    def _outcome(self, future: Any) -> Any:
        from distributed import KilledWorker

        while True:
            try:
                return future.result(timeout=PATIENCE)
            except TimeoutError:
                if not self._client.nthreads():
                    raise AuditError(f"The cluster at {self._address} has no workers.") from None
            except (KilledWorker, CancelledError) as error:
                raise AuditError(
                    f"The cluster at {self._address} lost a part of the work. Its workers need "
                    "about 1 GB of memory each, and the same release of featureaudit."
                ) from error


class _Call:
    def __init__(self, work: Callable[[Any], Any], item: Any) -> None:
        self._work, self._item = work, item

    def __call__(self) -> Any:
        return self._work(self._item)


@contextmanager
def workers_at(scheduler: str | None) -> Iterator[Workers]:
    """The cluster with that scheduler, or this machine's threads."""
    if scheduler is None:
        yield Threads()
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install featureaudit[dask].") from error
    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Could not reach a Dask scheduler at {scheduler}.") from error
    with client:
        yield Cluster(client, scheduler)
