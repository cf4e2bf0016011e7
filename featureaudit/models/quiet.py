"""The conditions under which models are fitted."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Output = TypeVar("Output")

# The jobs are short, and take turns at the interpreter lock between trees: more gains nothing.
THREADS = 2


@contextmanager
def quietly() -> Iterator[None]:
    """No library warnings, and no library threads. Both are global: enter outside any threads."""
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore")
        yield


def load_models() -> None:
    """Import scikit-learn before `quietly` and the threads, so that neither meets it half-way."""
    with warnings.catch_warnings():
        import sklearn.ensemble  # noqa: F401


def in_parallel(work: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))
