"""Columns as numbers that a model can take, by what the training rows show."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.preprocessing import TargetEncoder

from featureaudit.advice.operations import as_floats
from featureaudit.models.folds import split_rows
from featureaudit.models.learners import MOST_LEVELS
from featureaudit.models.response import Response
from featureaudit.reading.types.numbers import as_text

Encoded = dict[str, np.ndarray]  # By the suffix of their names.
Split = tuple[np.ndarray, np.ndarray]  # The rows to learn from, and the rows to encode.

FOLDS, PERIODS = 5, 20
LARGEST = 1e18  # Its square still fits the 32-bit floats that many models use.


def cross_fitting(rows: int, times: np.ndarray | None, groups: np.ndarray | None) -> list[Split]:
    """No row is encoded by its own target, by that of its group, or by that of a later row."""
    folds = split_rows(Response(np.zeros(rows), 0), FOLDS, groups=groups)
    if times is None or np.isnan(times).all():
        return [(fold.train, fold.test) for fold in folds]
    edges = np.nanquantile(times, np.linspace(0, 1, PERIODS + 1)[1:-1])
    periods = np.searchsorted(edges, times)
    sides = [(np.arange(rows),) * 2] if groups is None else [(f.train, f.test) for f in folds]
    # A row with no time teaches nothing, and is encoded as the latest are.
    return [
        (train[periods[train] < period], test[periods[test] == period])
        for period in np.unique(periods)
        for train, test in sides
    ]


def _labels(values: pl.Series) -> pl.Series:
    return as_text(values).fill_null("")


@dataclass(frozen=True)
class TargetMeans:
    """scikit-learn's smoothed mean of the target; a column for each class, if there are several."""

    encoder: TargetEncoder

    @classmethod
    def of(cls, values: pl.Series, y: np.ndarray, numeric: bool) -> "TargetMeans":
        encoder = TargetEncoder(target_type="continuous" if numeric else "auto")
        return cls(encoder.set_output(transform="default").fit(_as_column(values), y))

    def __call__(self, values: pl.Series) -> Encoded:
        names = self.encoder.get_feature_names_out([""])
        return dict(zip(names, self.encoder.transform(_as_column(values)).T, strict=True))

    def cross_fitted(self, values: pl.Series, y: np.ndarray, splits: list[Split]) -> Encoded:
        """Rows with nothing to learn from get the overall mean, as a new level does."""
        encoder, labels = self.encoder, _as_column(values.rank("dense").fill_null(0))
        outcomes = [y] if encoder.classes_ is None else [y == label for label in encoder.classes_]
        names, encoded = encoder.get_feature_names_out([""]), {}
        for name, outcome in zip(names, outcomes[-len(names) :], strict=True):
            means = encoded[name] = np.full(len(y), outcome.mean())
            for train, test in (split for split in splits if min(map(len, split))):
                part = TargetEncoder(target_type="continuous").set_output(transform="default")
                part.fit(labels[train], outcome[train].astype(float))
                means[test] = part.transform(labels[test])[:, 0]
        return encoded


def _as_column(values: pl.Series) -> np.ndarray:
    if values.dtype == pl.String:
        return _labels(values).to_numpy().astype(object)[:, None]
    return values.to_numpy()[:, None]


@dataclass(frozen=True)
class Codes:
    """Labels as whole numbers. Missing and new labels become NaN."""

    levels: list[str]

    @classmethod
    def of(cls, values: pl.Series, y: np.ndarray | None) -> "Codes":
        """In order of the target's mean, so that one split can part the low from the high."""
        frame = pl.DataFrame({"level": values, "y": np.zeros(len(values)) if y is None else y})
        found = frame.drop_nulls().group_by("level").agg(pl.len(), pl.col("y").mean())
        found = found.sort("len", "level", descending=[True, False]).head(MOST_LEVELS)
        return cls(found.sort("y", maintain_order=True)["level"].to_list())

    def __call__(self, values: pl.Series) -> Encoded:
        codes = as_text(values).cast(pl.Enum(self.levels), strict=False).to_physical()
        return {"": codes.cast(pl.Float64).to_numpy()}


@dataclass(frozen=True)
class OneHot:
    levels: list[str]  # "" is missing.

    @classmethod
    def of(cls, values: pl.Series) -> "OneHot":
        return cls(Codes.of(_labels(values), None).levels)

    def __call__(self, values: pl.Series) -> Encoded:
        labels = _labels(values)
        return {
            f"_{level or 'missing'}": (labels == level).cast(pl.Float64).to_numpy()
            for level in self.levels
        }


@dataclass(frozen=True)
class Scaled:
    """Standardised, with the median for what is missing, and a flag if training rows had gaps."""

    median: float
    mean: float
    spread: float
    flagged: bool

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Scaled":
        gaps = np.isnan(numbers)
        median = 0.0 if gaps.all() else float(np.median(numbers[~gaps]))
        filled = np.where(gaps, median, numbers)
        return cls(median, float(filled.mean()), float(filled.std()) or 1.0, bool(gaps.any()))

    def __call__(self, numbers: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        gaps = np.isnan(numbers)
        yield "", (np.where(gaps, self.median, numbers) - self.mean) / self.spread
        if self.flagged:
            yield "_missing", gaps.astype(float)


def plain(values: pl.Series) -> Encoded:
    numbers = as_floats(values)
    return {"": np.where(np.isinf(numbers), np.nan, numbers.clip(-LARGEST, LARGEST))}


def as_numbers(y: Any) -> np.ndarray:
    """The target for putting labels in order: numbers as they are, and classes by their place."""
    return y.astype(float) if y.dtype.kind in "biuf" else np.unique(y, return_inverse=True)[1] * 1.0
