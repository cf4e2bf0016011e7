"""Work that several checks share is done once."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def analysis(work: Function) -> Function:
    """Like `cached_property`, for a function of a scan and of hashable arguments.

    The result lives on the scan, and goes with it. So does a failure, which every caller meets.
    """

    @wraps(work)
    def cached(scan: Any, *arguments: Any) -> Any:
        results = vars(scan).setdefault("_analyses", {})
        if (job := (work, *arguments)) not in results:
            try:
                results[job] = work(scan, *arguments)
            except Exception as error:
                results[job] = error
        if isinstance(results[job], Exception):
            raise results[job]
        return results[job]

    return cast(Function, cached)
