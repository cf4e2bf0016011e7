"""Ways in which one column can follow from another: fitted on the sample, counted on every row.

A rule is called with both columns' encoded values, and marks the rows that break it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import lgamma

import numpy as np

from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

Rule = Callable[..., np.ndarray]
Claim = tuple[Rule, Sequence[Column]]


def _one_missing(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.isnan(x) != np.isnan(y)


@dataclass(frozen=True)
class Same:
    """For labels, `places` gives each of the second column's its place among the first's."""

    places: np.ndarray | None = None
    listed: int = 0

    @classmethod
    def of(cls, left: Column, right: Column) -> "Same":
        if left.ordered:
            return cls()
        places = {label: place for place, label in enumerate(left.labels)}
        return cls(np.array([places.get(label, -1) for label in right.labels]), len(places))

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.places is not None:
            listed = y < len(self.places)
            moved = self.places[np.where(listed, y, 0).astype(np.intp)]
            y = np.where(listed, moved, y - len(self.places) + self.listed)
        return (x != y) & ~(np.isnan(x) & np.isnan(y))


@dataclass(frozen=True)
class Line:
    slope: float
    intercept: float
    tolerance: float

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Line":
        """Fitted without the worst rows, so that a few exceptions don't tilt it."""
        xs, ys = np.unique(x), np.unique(y)
        kept = np.ones(len(x), bool)
        for _ in range(3):
            x_mean, y_mean = x[kept].mean(), y[kept].mean()
            dx, dy = x[kept] - x_mean, y[kept] - y_mean
            slope = float(dx @ dy / (dx @ dx))
            errors = np.abs(y - y_mean - slope * (x - x_mean))
            kept = errors <= 10 * errors.mean()
            if not kept.any() or np.ptp(x[kept]) == 0:
                break
        spread = ys[len(ys) * 9 // 10] - ys[len(ys) // 10]
        rounding = 0.6 * (np.diff(ys).min() + abs(slope) * np.diff(xs).min())
        tolerance = np.clip(rounding, spread / 5_000, spread / 40)
        return cls(slope, float(y_mean - slope * x_mean), float(tolerance))

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        close = np.abs(y - self.slope * x - self.intercept) <= self.tolerance
        return ~close & ~(np.isnan(x) & np.isnan(y))


@dataclass(frozen=True)
class Lookup:
    """The commonest `answers` to the sorted `keys`. A key that was never seen breaks nothing."""

    keys: np.ndarray
    answers: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Lookup":
        (keys, key_codes), (answers, codes) = (np.unique(v, return_inverse=True) for v in (x, y))
        cells, rows = np.unique(key_codes * len(answers) + codes, return_counts=True)
        cells = cells[np.argsort(-rows, kind="stable")]
        _, commonest = np.unique(cells // len(answers), return_index=True)
        return cls(keys, answers[cells[commonest] % len(answers)])

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        places = np.minimum(np.searchsorted(self.keys, x), len(self.keys) - 1)
        return ((self.keys[places] == x) & (self.answers[places] != y)) | _one_missing(x, y)


@dataclass(frozen=True)
class Curve(Lookup):
    """Between two keys, the answer lies between theirs."""

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        inside = (x >= self.keys[0]) & (x <= self.keys[-1])
        last = len(self.keys) - 1
        before = self.answers[np.clip(np.searchsorted(self.keys, x, "right") - 1, 0, last)]
        after = self.answers[np.minimum(np.searchsorted(self.keys, x), last)]
        astray = (y < np.minimum(before, after)) | (y > np.maximum(before, after))
        return (inside & astray) | _one_missing(x, y)


@dataclass(frozen=True)
class OneToOne:
    forth: Lookup
    back: Lookup

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.forth(x, y) | self.back(y, x)


def both_known(left: Column, right: Column, rows: slice) -> tuple[np.ndarray, np.ndarray]:
    x, y = left.values[rows], right.values[rows]
    known = ~(np.isnan(x) | np.isnan(y))
    return x[known], y[known]


def unusual_rows(column: Column) -> float:
    """About how many of the table's rows hold something other than its commonest value."""
    rows = column.real[1]
    return float((1 - rows.max() / rows.sum()) * column.bin_rows[:-1].sum())


def arrangements(column: Column) -> float:
    """The logarithm of the number of ways to deal its values to the rows.

    An unrelated column with the same values matches it in one of them.
    """
    sizes, times = np.unique(column.real[1], return_counts=True)
    within = sum(lgamma(size + 1) * n for size, n in zip(sizes, times, strict=True))
    return lgamma(column.real[1].sum() + 1) - within


def exceptions(evidence: Evidence, claims: Sequence[Claim]) -> list[int]:
    """How many of the table's rows break each rule, in one pass."""
    if not claims:
        return []
    columns = list(dict.fromkeys(column for _, used in claims for column in used))
    place = {column: place for place, column in enumerate(columns)}
    plans = [(rule, [place[column] for column in used]) for rule, used in claims]
    return evidence.count(columns, partial(_broken, plans)).tolist()


def _broken(plans: list[tuple[Rule, list[int]]], *arrays: np.ndarray) -> list[int]:
    with np.errstate(all="ignore"):
        return [int(rule(*(arrays[p] for p in places)).sum()) for rule, places in plans]
