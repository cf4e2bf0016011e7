"""Running one function over many partitions: on this machine's threads, or on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

# Each thread holds a partition in memory, so more of them would raise the peak without bound.
MOST_THREADS = 4


class Workers(Protocol):
    @property
    def remote(self) -> bool:
        """Whether work runs in other processes, which cannot see this one's memory or disk."""

    def map(self, work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """Outcomes in the order of the items, with only a few of either held at once."""


class Threads:
    """polars and numpy release the interpreter lock, so threads keep the cores busy."""

    remote = False

    def map(self, work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        threads = min(os.cpu_count() or 1, MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            running: deque[Future[Output]] = deque()
            for item in items:
                running.append(pool.submit(work, item))
                if len(running) > threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
