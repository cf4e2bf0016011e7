"""A mergeable count of a column's values: exact while they are few, a sketch once they are many."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

# The k smallest hashes estimate the distinct count with a standard error of 1 / sqrt(k): 1.6%.
SKETCH_SIZE = 4_096
SKETCH_ERROR = SKETCH_SIZE**-0.5
_SHORT_LABEL = 64  # Bytes. The limit on their number is enough to bound such labels.


@dataclass(frozen=True)
class Tally:
    present: int
    limit: int  # Past this many distinct values, only the sketch is kept.
    values: pl.Series | None = None  # Numbers are sorted; labels are not.
    counts: np.ndarray | None = None
    sketch: np.ndarray | None = None
    most_bytes: float = math.inf  # Nor are long labels kept past this size.

    @classmethod
    def of(cls, column: pl.Series, limit: int, most_bytes: float = math.inf) -> "Tally":
        column = column.drop_nulls().to_physical()
        if column.is_empty():
            return cls(0, limit, pl.Series(dtype=pl.Float64), np.array([], np.int64))
        if (sketch := _sketch_if_many(column, limit)) is not None:
            return cls(len(column), limit, sketch=sketch)
        if column.dtype == pl.String:
            values, times = column.alias("value").value_counts()
            values, counts = detached(values), times.to_numpy().astype(np.int64)
        else:
            distinct, counts = np.unique(column.to_numpy(), return_counts=True)
            values = pl.Series(distinct)
        return cls(len(column), limit, values, counts, most_bytes=most_bytes)._bounded()

    def merge(self, other: "Tally") -> "Tally":
        if not (self.present and other.present):
            return self if self.present else other
        present = self.present + other.present
        if self.values is None or other.values is None:
            both = np.concatenate([self._smallest_hashes, other._smallest_hashes])
            return Tally(present, self.limit, sketch=_smallest(both))
        assert self.counts is not None and other.counts is not None
        values = pl.concat([self.values.alias("value"), other.values.alias("value")])
        values, counts = _summed(values, np.concatenate([self.counts, other.counts]))
        return Tally(present, self.limit, values, counts, most_bytes=self.most_bytes)._bounded()

    @property
    def distinct(self) -> int:
        if self.values is not None:
            return len(self.values)
        hashes = self._smallest_hashes
        if len(hashes) < SKETCH_SIZE:
            return len(hashes)
        estimate = round((len(hashes) - 1) * 2.0**64 / float(hashes[-1]))
        return min(estimate, self.present)

    @cached_property
    def _smallest_hashes(self) -> np.ndarray:
        if self.values is None:
            assert self.sketch is not None
            return self.sketch
        return _smallest(self.values.hash().to_numpy())

    def _bounded(self) -> "Tally":
        assert self.values is not None
        if len(self.values) <= min(self.limit, labels_within(self.values, self.most_bytes)):
            return self
        return Tally(self.present, self.limit, sketch=self._smallest_hashes)


def labels_within(values: pl.Series, most_bytes: float) -> int:
    """How many of the first values fit. Only the ends of long labels count."""
    if values.dtype != pl.String or values.estimated_size() <= most_bytes:
        return len(values)
    excess = np.maximum(values.str.len_bytes().to_numpy().astype(np.int64) - _SHORT_LABEL, 0)
    return int(np.searchsorted(excess.cumsum(), most_bytes, side="right"))


def detached(values: pl.Series) -> pl.Series:
    """A copy of text, since a few strings picked from a partition keep all of it in memory."""
    return values + "" if values.dtype == pl.String else values


def _sketch_if_many(column: pl.Series, limit: int) -> np.ndarray | None:
    """Spares the count when a sliver of the hashes already shows twice `limit` distinct values."""
    if len(column) <= 2 * limit or column.dtype == pl.Boolean:
        return None
    hashes = column.hash().to_numpy()
    bound = np.uint64(2**64 // (2 * limit) * min(SKETCH_SIZE, limit))
    smallest = _smallest(hashes.compress(hashes < bound))
    return smallest if len(smallest) == SKETCH_SIZE else None


def _smallest(hashes: np.ndarray) -> np.ndarray:
    hashes = np.sort(hashes)
    return hashes[_starts(hashes)[:SKETCH_SIZE]]


def _starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.append(len(ordered) > 0, ordered[1:] != ordered[:-1]))


def _summed(values: pl.Series, counts: np.ndarray) -> tuple[pl.Series, np.ndarray]:
    if values.dtype == pl.String:
        labels, sums = pl.DataFrame({"value": values, "count": counts}).group_by("value").sum()
        return detached(labels), sums.to_numpy()
    numbers = values.to_numpy()
    order = np.argsort(numbers, kind="stable")  # Merges the two sorted runs in one sweep.
    starts = _starts(numbers[order])
    return pl.Series(numbers[order[starts]]), np.add.reduceat(counts[order], starts)
