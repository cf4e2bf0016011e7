"""Runs the partitions' work on a Dask cluster. Only summaries and the sample come back."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from featureaudit.errors import AuditError, InputError
from featureaudit.execution.workers import Item, Output, Threads, Workers

PATIENCE = 15  # Seconds to wait for the scheduler, or for a worker when there is none.


class Cluster:
    remote = True

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        # Summaries merge only if they were made alike, and polars' hashes change between versions.
        self._versions = {
            name: import_module(name).__version__ for name in ("featureaudit", "polars")
        }
        for versions, _ in client.run(self._task(str, ""), on_error="ignore").values():
            self._require_same(versions)

    def map(self, work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """The scheduler gives a lost worker's tasks to another, and they give the same outcome."""
        ahead = 2 * max(sum(self._client.nthreads().values()), 1)
        running: deque[Any] = deque()
        for item in items:
            running.append(self._client.submit(self._task(work, item), pure=False))
            if len(running) > ahead:
                yield self._outcome(running.popleft())
        while running:
            yield self._outcome(running.popleft())

    def _outcome(self, future: Any) -> Any:
        from distributed import KilledWorker

        while True:
            try:
                versions, output = future.result(timeout=PATIENCE)
                self._require_same(versions)
                return output
            except TimeoutError:
                if not self._client.nthreads():
                    raise AuditError(f"The cluster at {self._address} has no workers.") from None
            except (KilledWorker, CancelledError) as error:
                raise AuditError(
                    f"The cluster at {self._address} lost a part of the work. Its workers need "
                    "about 1 GB of memory each."
                ) from error

    def _task(self, work: Callable[[Any], Any], item: Any) -> Callable[[], Any]:
        """Each task checks its worker, since one may join at any time."""
        wanted, pickled = self._versions, pickle.dumps((work, item))

        # A nested function travels whole, so it runs whatever the worker has installed.
        def partition() -> tuple[dict[str, str], Any]:
            found = {n: import_module(n).__version__ for n in wanted if find_spec(n)}
            if found != wanted:
                return found, None
            function, argument = pickle.loads(pickled)
            return found, function(argument)

        return partition

    def _require_same(self, versions: dict[str, str]) -> None:
        for name, wanted in self._versions.items():
            if versions.get(name) != wanted:
                found = f"{name} {versions[name]}" if name in versions else f"no {name}"
                raise InputError(
                    f"A worker of the cluster at {self._address} has {found}. Install "
                    f"{name} {wanted}, as on this machine, on every worker."
                )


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
