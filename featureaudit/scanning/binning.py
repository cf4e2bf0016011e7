"""Values to small integer codes. The last code is always "missing"."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from featureaudit.stats.counts import equal_shares

# Up to here, comparing with each edge in turn is several times quicker than a binary search.
FEW_EDGES = 40


@dataclass(frozen=True)
class Levels:
    """A bin for each of the first `listed` labels, and one for all the others if there are any."""

    listed: int
    others: bool

    @property
    def size(self) -> int:
        return self.listed + self.others + 1

    def __call__(self, values: np.ndarray) -> np.ndarray:
        # `minimum` keeps a NaN, and `fmin` then replaces it.
        return np.fmin(np.minimum(values, self.listed), self.size - 1).astype(np.uint16)

    def names(self, show: Callable[[float], str]) -> list[str]:
        return [*map(show, range(self.listed)), *["(others)"] * self.others, "missing"]


@dataclass(frozen=True)
class Cuts:
    """Right-closed bins between `edges`, open at both ends."""

    edges: tuple[float, ...]
    alone: float | None = None  # A value with a bin to itself.
    each: tuple[float, ...] = ()  # The values, when every one has its own bin.
    whole: bool = False
    alone_is_late: bool = False  # It exceeds every other value, so its bin comes last.

    @property
    def size(self) -> int:
        return len(self.edges) + 2 + (self.alone is not None)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if len(self.edges) > FEW_EDGES:
            codes = np.searchsorted(self.edges, values).astype(np.uint16)
        else:
            codes = np.zeros(len(values), np.uint8)
            for edge in self.edges:
                codes += (values > edge).view(np.uint8)
        if self.alone is not None:
            place = self._place_of_alone
            codes += codes >= place
            codes[values == self.alone] = place
        codes[np.isnan(values)] = self.size - 1
        return codes

    @property
    def _place_of_alone(self) -> int:
        assert self.alone is not None
        return int(np.searchsorted(self.edges, self.alone)) + self.alone_is_late

    @property
    def intervals(self) -> list[int]:
        """The codes of the bins between the edges."""
        apart = None if self.alone is None else self._place_of_alone
        return [code for code in range(self.size - 1) if code != apart]

    def names(self, show: Callable[[float], str]) -> list[str]:
        if self.each:
            return [*map(show, self.each), "missing"]
        bounds = [None, *self.edges, None]
        names = [self._between(low, high, show) for low, high in pairwise(bounds)]
        if self.alone is not None:
            names.insert(self._place_of_alone, f"= {show(self.alone)}")
        return [*names, "missing"]

    def span(self, first: int, last: int, show: Callable[[float], str]) -> str:
        """The name of the `intervals` from one code to another, taken as one bin."""
        bounds, place = [None, *self.edges, None], self.intervals.index
        return self._between(bounds[place(first)], bounds[place(last) + 1], show)

    def _between(self, low: float | None, high: float | None, show: Callable[[float], str]) -> str:
        if low is None:
            return "other values" if high is None else f"≤ {show(high)}"
        if high is None:
            return f"> {show(low)}"
        if self.whole:
            low, high = float(np.floor(low)) + 1, float(np.floor(high))
        return show(high) if low >= high else f"{show(low)} to {show(high)}"


Binning = Levels | Cuts


def plan_cuts(values: np.ndarray, counts: np.ndarray, bins: int, few: int = 10) -> Cuts:
    """Equal-frequency bins for sorted distinct values, as `pandas.qcut(duplicates="drop")` cuts.

    With `few` values or fewer, each has its own bin. So has one that fills most of the rows.
    """
    if len(values) <= min(few, bins):
        return Cuts(tuple(values[:-1].tolist()), each=tuple(values.tolist()))
    finite = np.isfinite(values)
    values, counts = values[finite], counts[finite]
    if len(values) < 2:
        return Cuts(tuple(values.tolist()))
    alone = None
    if counts.max() * 2 > counts.sum():
        top = int(counts.argmax())
        alone, values, counts = float(values[top]), np.delete(values, top), np.delete(counts, top)
    quantiles = equal_shares(values, counts, bins)
    inner = quantiles[(quantiles > values[0]) & (quantiles < values[-1])]
    # Moving an edge down to the nearest value cuts the same rows, and drops empty bins.
    edges = np.unique(values[np.searchsorted(values, inner, side="right") - 1])
    return Cuts(
        tuple(edges.tolist()),
        alone,
        whole=bool((values == np.floor(values)).all()),
        alone_is_late=alone is not None and bool(alone > values[-1]),
    )
