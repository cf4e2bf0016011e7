"""The conditions under which models are fitted."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Output = TypeVar("Output")

# The jobs are short, and take turns at the interpreter lock between trees: more gains nothing.
THREADS = 2

# Warning filters and thread pools belong to the process. Two audits that changed them at once
# would each restore the other's change, so they take turns.
_TURN = threading.Lock()
_FITTING = ContextVar("fitting", default=False)


class _MatchesWhileFitting(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _FITTING.get()


class _FittingWarning(Warning, metaclass=_MatchesWhileFitting):
    """As a filter's category: any warning of a thread that fits models, and none of another's."""


@contextmanager
def quietly() -> Iterator[None]:
    """No library warnings and no library threads, here and in the threads of `in_parallel`."""
    if _FITTING.get():
        yield
        return
    with _TURN, warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", _FittingWarning)
        token = _FITTING.set(True)
        try:
            yield
        finally:
            _FITTING.reset(token)


def load_models() -> None:
    """Import the libraries before `quietly`, which can limit only the libraries that are loaded."""
    with quietly():  # The import adds warning filters.
        import lightgbm  # noqa: F401
        import sklearn.tree  # noqa: F401


def in_parallel(work: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    with ThreadPoolExecutor(THREADS, initializer=_FITTING.set, initargs=(_FITTING.get(),)) as pool:
        return list(pool.map(work, items))
