"""A mergeable count of a column's values: exact while they are few, a sketch once they are many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

# The k smallest hashes estimate the distinct count with a standard error of 1 / sqrt(k): 0.8%.
SKETCH_SIZE = 16_384


@dataclass(frozen=True)
class Tally:
    present: int
    limit: int  # Past this many distinct values, only the sketch is kept.
    values: pl.Series | None = None
    counts: np.ndarray | None = None
    sketch: np.ndarray | None = None

    @classmethod
    def of(cls, column: pl.Series, limit: int) -> "Tally":
        column = column.drop_nulls()
        if column.dtype == pl.String:
            values, times = column.alias("value").value_counts()
            counts = times.to_numpy().astype(np.int64)
        else:
            distinct, counts = np.unique(column.to_physical().to_numpy(), return_counts=True)
            values = pl.Series(distinct) if len(distinct) else pl.Series(dtype=pl.Float64)
        return cls(len(column), limit, values, counts)._bounded()

    def merge(self, other: "Tally") -> "Tally":
        if not (self.present and other.present):
            return self if self.present else other
        present = self.present + other.present
        if self.values is None or other.values is None:
            both = np.sort(np.concatenate([self._smallest_hashes, other._smallest_hashes]))
            distinct = both[np.append(True, both[1:] != both[:-1])]
            return Tally(present, self.limit, sketch=distinct[:SKETCH_SIZE])
        parts = [pl.DataFrame({"value": t.values, "count": t.counts}) for t in (self, other)]
        values, counts = pl.concat(parts).group_by("value").sum()
        return Tally(present, self.limit, values, counts.to_numpy())._bounded()

    @property
    def distinct(self) -> int:
        if self.values is not None:
            return len(self.values)
        hashes = self._smallest_hashes
        estimate = round((len(hashes) - 1) * 2.0**64 / float(hashes[-1]))
        return min(max(estimate, self.limit + 1), self.present)

    @cached_property
    def _smallest_hashes(self) -> np.ndarray:
        if self.values is None:
            assert self.sketch is not None
            return self.sketch
        hashes = self.values.hash().to_numpy()
        if len(hashes) > SKETCH_SIZE:
            hashes = np.partition(hashes, SKETCH_SIZE)[:SKETCH_SIZE]
        return np.sort(hashes)

    def _bounded(self) -> "Tally":
        if self.distinct <= self.limit:
            return self
        return Tally(self.present, self.limit, sketch=self._smallest_hashes)
