"""Every column as float64, so that one piece of maths serves every kind."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from featureaudit.reading.types.numbers import as_text


def per_second(column: pl.Series) -> float:
    """The units of a column of dates in one second."""
    return 1e9 if column.dtype == pl.Datetime("ns") else 1e6


@dataclass(frozen=True)
class Encoder:
    """Numbers stay; dates become seconds since 1970; booleans 0 and 1; missing NaN.

    A label becomes its place in `labels`, commonest first. One that is not listed there becomes a
    larger number made from its hash, so that equal labels are still equal.
    """

    labels: tuple[str, ...] | None = None

    @cached_property
    def _enum(self) -> pl.Enum:
        return pl.Enum(self.labels or ())

    def __call__(self, column: pl.Series) -> np.ndarray:
        if self.labels is None:
            numbers = column.to_physical().cast(pl.Float64).to_numpy()
            return numbers / per_second(column) if column.dtype == pl.Datetime else numbers
        text = as_text(column)
        places = text.cast(self._enum, strict=False).to_physical()
        numbers = places.cast(pl.Float64).to_numpy()
        if places.null_count() == text.null_count():
            return numbers
        unlisted = np.isnan(numbers) & text.is_not_null().to_numpy()
        hashed = (text.hash().to_numpy() >> np.uint64(13)).astype(float) + len(self.labels)
        return np.where(unlisted, hashed, numbers)


def without(values: np.ndarray, placeholders: tuple[float, ...]) -> np.ndarray:
    """The values with their placeholders made missing."""
    return np.where(np.isin(values, placeholders), np.nan, values) if placeholders else values
