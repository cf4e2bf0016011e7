"""The conditions under which models are fitted."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quietly() -> Iterator[None]:
    """No library warnings inside. The filters are global, so enter this outside any threads."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
