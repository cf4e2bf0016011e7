"""A column is the target's mean within a group.

Finds: a column whose values match the target's mean among the rows that share them more closely
than chance allows, and a group mean that leaves out only the row itself.

Why: the mean was taken over these very rows, so each row's own answer is inside its feature.

Wrong when: the groups are so large that one row hardly moves their mean. The leak is then small,
and the finding is medium.

Do: drop the column, and compute the encoding inside each training fold.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import chdtr

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.inquiry import Inquiry, accuse, searched, support
from featureaudit.phrasing import percent
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 8
MOST_CLASSES = 10
MOST_GROUPINGS = 20
LARGE_GROUP = 200
REASON = "It is the target's mean within a group, taken over these same rows."
REMEDY = "Drop it, and compute the group mean inside each training fold."

Measure = Callable[[np.ndarray], np.ndarray]


def run(evidence: Evidence, *, max_misfit: float = 0.3) -> Outcome:
    inquiry = Inquiry.of(evidence)
    columns = [c for c in inquiry.numbers if c.distinct >= 3 and c.counts.moments]
    measures = _measures(inquiry)
    for column in columns:
        for name, measure, mean, spread in measures:
            scale = _scale(column, mean, spread)
            finding = scale and (
                _own_mean(inquiry, column, name, measure, scale, max_misfit)
                or _mean_of_the_others(inquiry, column, name, measure, scale)
            )
            if finding:
                yield finding
                break
    yield searched(columns)


def _measures(inquiry: Inquiry) -> list[tuple[str, Measure, float, float]]:
    """What may have been averaged: its name, how to get it, its mean and its spread."""
    target = inquiry.target
    found: list[tuple[str, Measure, float, float]] = []
    if target.counts.moments and inquiry.evidence.task != "binary":
        mean, spread, _, _ = target.counts.moments.describe()
        found.append((f"the mean of {target.name}", np.asarray, mean, spread))
    if inquiry.evidence.classifies and target.distinct <= MOST_CLASSES:
        for level, rows in zip(*target.real, strict=True):
            share = float(rows / target.real[1].sum())
            name = f"the share of rows where {target.name} is {target.show(level)}"
            measure = partial(_indicator, level=level)
            found.append((name, measure, share, (share * (1 - share)) ** 0.5))
    return found


def _indicator(y: np.ndarray, level: float) -> np.ndarray:
    return (y == level).astype(float)


def _scale(column: Column, mean: float, spread: float) -> float:
    """1, or 100 for a percentage, if the column has the mean that group means would; else 0."""
    assert column.counts.moments is not None
    own_mean, own_spread, _, _ = column.counts.moments.describe()
    for scale in (1, 100):
        if abs(own_mean / scale - mean) <= 0.1 * spread and own_spread / scale <= 1.02 * spread:
            return scale
    return 0


def _sums(inquiry: Inquiry, key: Column, measure: Measure) -> np.ndarray:
    """For each level of `key`: its rows, and the sums of the measure and of its square."""
    levels = key.real[0]

    def count(keys: np.ndarray, y: np.ndarray) -> np.ndarray:
        known = ~np.isnan(keys + y)
        groups, y = np.searchsorted(levels, keys[known]), measure(y[known])
        return np.array([np.bincount(groups, y**power, len(levels)) for power in range(3)])

    return inquiry.evidence.count([key, inquiry.target], count)


def _own_mean(
    inquiry: Inquiry, column: Column, name: str, measure: Measure, scale: float, max_misfit: float
) -> Finding | None:
    if not column.counted_exactly or column.distinct > column.present / 2:
        return None
    rows, sums, squares = _sums(inquiry, column, measure)
    filled = rows > 0
    rows, sums, squares, claimed = (
        a[filled] for a in (rows, sums, squares, column.real[0] / scale)
    )
    within = (squares - sums**2 / rows).sum() / max(rows.sum() - len(rows), 1)
    if within <= 1e-12 * squares.sum() / rows.sum() or len(rows) < 3:
        return None
    # An honest estimate of each group's mean would miss by one standard error, on average.
    misfit = float((rows * (sums / rows - claimed) ** 2).sum() / within)
    bits = -np.log2(max(chdtr(len(rows), misfit), 1e-300))
    # In a balanced design every group has the overall mean, and any number near it would fit.
    flat = float((rows * (sums / rows - sums.sum() / rows.sum()) ** 2).sum() / within)
    if misfit > max_misfit * min(len(rows), flat) or not inquiry.beyond_chance(bits):
        return None
    return accuse(
        [column],
        "medium" if np.median(rows) >= LARGE_GROUP else "high",
        f"{column.name} is {name} within each of {len(rows):,} groups of rows: it misses by "
        f"{percent((misfit / len(rows)) ** 0.5)} of what an outside estimate would.",
        REASON,
        remedy=REMEDY,
        size=1 - misfit / len(rows),
        chart=charts.against(
            column.name, inquiry.values(column), name, measure(inquiry.y), column.hidden
        ),
    )


def _mean_of_the_others(
    inquiry: Inquiry, column: Column, name: str, measure: Measure, scale: float
) -> Finding | None:
    values, y = inquiry.values(column) / scale, measure(inquiry.y)
    keys = [
        key
        for key in inquiry.evidence.columns
        if key not in (column, inquiry.target)
        and key.counted_exactly
        and (key.whole or not key.ordered)
        and 2 <= key.distinct <= key.present / 3
    ]
    for key in sorted(keys, key=lambda key: -key.distinct)[:MOST_GROUPINGS]:
        known = ~np.isnan(values + inquiry.values(key))
        if not known.any():
            continue
        groups = np.searchsorted(key.real[0], inquiry.values(key)[known])
        others = np.maximum(key.real[1][groups] - 1, 1)
        # The mean of the others, times their number, plus the row's own value is the group's sum.
        totals = values[known] * others + y[known]
        centres = np.bincount(groups, totals)[groups] / np.bincount(groups)[groups]
        shared = np.bincount(groups)[groups] > 1
        deviations = y[known] - np.bincount(groups, y[known])[groups] / np.bincount(groups)[groups]
        equal = (np.abs(totals - centres) <= 0.05 * deviations.std())[shared]
        mixed = (np.abs(deviations) > 0.1 * deviations.std())[shared]
        if mixed.sum() >= 30 and equal[mixed].mean() >= 0.9:
            return accuse(
                [column],
                "high",
                f"{column.name} is {name} over the other rows with the same {key.name}, "
                f"{support(int(equal.sum()), len(equal))}. That gives each row's own away.",
                REASON,
                remedy=REMEDY,
                size=float(equal.mean()),
                sampled=len(y) < inquiry.target.present,
                chart=charts.by_bins(inquiry, column),
            )
    return None
