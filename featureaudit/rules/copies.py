"""Ways in which one column can follow from another: fitted on the sample, counted on every row.

A rule is called with both columns' encoded values, and marks the rows that break it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import lgamma

import numpy as np

from featureaudit.phrasing import listed
from featureaudit.rules import sparse_fit
from featureaudit.rules.lookup import Lookup
from featureaudit.rules.wording import as_sum
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

Rule = Callable[..., np.ndarray]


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


class Interpolation(Lookup):
    """Between two keys, the answer lies between theirs."""

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        inside = (x >= self.keys[0]) & (x <= self.keys[-1])
        last = len(self.keys) - 1
        before = self.answers[np.clip(np.searchsorted(self.keys, x, "right") - 1, 0, last)]
        after = self.answers[np.minimum(np.searchsorted(self.keys, x), last)]
        astray = (y < np.minimum(before, after)) | (y > np.maximum(before, after))
        return (inside & astray) | (np.isnan(x) != np.isnan(y))


@dataclass(frozen=True)
class Linear:
    """The last column is a weighted sum of the others."""

    coefficients: np.ndarray  # The weights, then the constant.
    tolerance: float
    exact: bool  # It mostly holds far more closely than the tolerance.

    @classmethod
    def of(cls, terms: np.ndarray, y: np.ndarray) -> "Linear":
        """Fitted without the worst rows, so that a few exceptions don't tilt it."""
        kept = np.ones(len(y), bool)
        for _ in range(3):
            coefficients = sparse_fit.solve(terms[kept], y[kept], np.ones(kept.sum()))
            errors = np.abs(y - sparse_fit.predict(terms, coefficients))
            if (kept == (kept := errors <= 10 * errors.mean())).all() or not kept.any():
                break
        # Taken from the bulk, so that one huge row shared by all can't pass for a formula.
        levels = np.unique(y)
        spread = levels[len(levels) * 9 // 10] - levels[len(levels) // 10]
        steps = [np.diff(np.unique(values)).min() for values in (*terms.T, y)]
        rounding = 0.6 * np.abs([*coefficients[:-1], 1]) @ steps
        tolerance = float(np.clip(rounding, spread / 5_000, spread / 40))
        exact = bool(np.median(errors) <= tolerance / 1e4)
        if abs(coefficients[-1]) <= (tolerance / 10 if exact else min(tolerance, spread / 200)):
            coefficients[-1] = 0
        return cls(coefficients, tolerance, exact)

    def __call__(self, *arrays: np.ndarray) -> np.ndarray:
        predicted = sparse_fit.predict(np.column_stack(arrays[:-1]), self.coefficients)
        wrong = np.abs(predicted - arrays[-1]) > self.tolerance
        # A copy must be missing where its original is; a total may lack a part.
        return wrong | (np.isnan(predicted) != np.isnan(arrays[-1])) if len(arrays) == 2 else wrong

    def wording(self, *columns: Column) -> str:
        *terms, total = columns
        if any(column.kind == "datetime" or not column.show.values for column in columns):
            return f"{total.name} is a linear function of {listed([c.name for c in terms])}"
        parts = list(zip(self.coefficients.tolist(), (c.name for c in terms), strict=False))
        return f"{total.name} = {as_sum(parts, self.coefficients[-1])}"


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


def exceptions(scan: Scan, rules: Sequence[tuple[Rule, Sequence[Column]]]) -> list[int]:
    """How many of the table's rows break each rule, in one pass."""
    claims = [(partial(_broken, rule), columns) for rule, columns in rules]
    return [int(count) for count in scan.table.count_each(claims)]


def _broken(rule: Rule, *arrays: np.ndarray) -> int:
    return int(rule(*arrays).sum())
