"""A column is the target's mean within a group.

Finds: a column whose values match the target's mean among the rows that share them more closely
than chance allows, and a group mean that leaves out only the row itself.

Why: the mean was taken over these very rows, so each row's own answer is inside its feature.

Wrong when: the groups are so large that one row hardly moves their mean. The leak is then small,
and the finding is medium.

Do: drop the column, and compute the encoding inside each training fold.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.config.settings import Severity
from featureaudit.facts import charts
from featureaudit.facts.accusations import accusation, accuse, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent, support
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import upper_tail

MOST_CLASSES = 10
MOST_GROUPINGS = 20
LARGE_GROUP = 200
REASON = "It is the target's mean within a group, taken over these same rows."
REMEDY = "Drop it, and compute the group mean inside each training fold."


@dataclass(frozen=True)
class Measure:
    """What may have been averaged: the target itself, or whether it is one class."""

    name: str
    mean: float
    spread: float
    low: float
    high: float
    level: float | None = None

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return y if self.level is None else (y == self.level).astype(float)


def run(scan: Scan, *, max_misfit: float = 0.3) -> Facts:
    sample = Labelled.of(scan)
    columns = [c for c in sample.numbers if c.distinct >= 3 and c.counts.moments]
    measures = _measures(sample)
    scales = {(c, m): scale for c in columns for m in measures if (scale := _scale(c, m))}
    grouped = [(c, m) for c, m in scales if c.counted_exactly and c.distinct <= c.present / 2]
    claims = {(c, m): (partial(_sums, c.real[0], m), [c, sample.target]) for c, m in grouped}
    sums = sample.counted(claims)
    found: dict[Column, Fact | None] = {}
    for (column, measure), scale in scales.items():
        if not found.get(column) and (own := sums.get((column, measure))) is not None:
            found[column] = _own_mean(sample, column, measure, own, scale, max_misfit)
        found[column] = found.get(column) or _mean_of_the_others(sample, column, measure, scale)
    yield from filter(None, found.values())
    yield searched(columns)


def _measures(sample: Labelled) -> list[Measure]:
    target, found = sample.target, []
    if (moments := target.counts.moments) and sample.scan.task != "binary":
        mean, spread, _, _ = moments.describe()
        found.append(Measure(f"the mean of {target.name}", mean, spread, moments.low, moments.high))
    if sample.scan.classifies and target.distinct <= MOST_CLASSES:
        for level, rows in zip(*target.real, strict=True):
            share = float(rows / target.real[1].sum())
            name = f"the share of rows where {target.name} is {target.show(level)}"
            found.append(Measure(name, share, (share * (1 - share)) ** 0.5, 0, 1, level))
    return found


def _scale(column: Column, measure: Measure) -> float:
    """1, or 100 for a percentage, if the column has the range and mean of group means; else 0."""
    moments = column.counts.moments
    assert moments is not None
    mean, slack = moments.describe()[0], 0.1 * measure.spread
    for scale in (1,) if measure.level is None else (1, 100):
        low, high = moments.low / scale, moments.high / scale
        within = measure.low - slack / 10 <= low and high <= measure.high + slack / 10
        if within and abs(mean / scale - measure.mean) <= slack:
            return scale
    return 0


def _sums(levels: np.ndarray, measure: Measure, keys: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each level: its rows, and the sums of the measure and of its square."""
    known = ~np.isnan(keys + y)
    groups, y = np.searchsorted(levels, keys[known]), measure(y[known])
    return np.array([np.bincount(groups, y**power, len(levels)) for power in range(3)])


def _own_mean(
    sample: Labelled, column: Column, measure: Measure, totals: np.ndarray, scale: float,
    max_misfit: float,
) -> Fact | None:  # fmt: skip
    rows, sums, squares, claimed = np.vstack([totals, column.real[0] / scale])[:, totals[0] > 0]
    within = (squares - sums**2 / rows).sum() / max(rows.sum() - len(rows), 1)
    if within <= 1e-12 * squares.sum() / rows.sum() or len(rows) < 3:
        return None
    # An honest estimate of each group's mean would miss by one standard error, on average.
    misfit = float((rows * (sums / rows - claimed) ** 2).sum() / within)
    bits = -np.log2(max(1 - upper_tail(len(rows), misfit), 1e-15))
    # In a balanced design every group has the overall mean, and any number near it would fit.
    flat = float((rows * (sums / rows - sums.sum() / rows.sum()) ** 2).sum() / within)
    if misfit > max_misfit * min(len(rows), flat) or not sample.beyond_chance(bits):
        return None
    message = (
        f"{column.name} is {measure.name} in each of {len(rows):,} groups of rows: it misses by "
        f"{percent((misfit / len(rows)) ** 0.5)} of what an outside estimate would."
    )
    severity: Severity = "medium" if np.median(rows) >= LARGE_GROUP else "high"
    x, y, size = sample.values(column), measure(sample.y), 1 - misfit / len(rows)
    chart = charts.against(column.name, x, measure.name, y, [column, sample.target])
    return accusation([column], severity, message, REASON, remedy=REMEDY, size=size, chart=chart)


def _mean_of_the_others(
    sample: Labelled, column: Column, measure: Measure, scale: float
) -> Fact | None:
    values, y = sample.values(column) / scale, measure(sample.y)
    # Leaving each row out in turn keeps the overall mean, but for groups of one.
    assert column.counts.moments is not None
    if abs(column.counts.moments.describe()[0] / scale - measure.mean) > 0.03 * measure.spread:
        return None
    keys = [
        key
        for key in sample.scan.columns
        if key not in (column, sample.target)
        and key.counted_exactly
        and (key.whole or not key.ordered)
        and 2 <= key.distinct <= key.present / 3
    ]
    for key in sorted(keys, key=lambda key: -key.distinct)[:MOST_GROUPINGS]:
        known = ~np.isnan(values + sample.values(key))
        groups, own = np.searchsorted(key.real[0], sample.values(key)[known]), y[known]
        # The mean of the others, times their number, plus the row's own value is the group's sum.
        totals = values[known] * np.maximum(key.real[1][groups] - 1, 1) + own
        sizes = np.bincount(groups)[groups]
        misfits, deviations = (v - np.bincount(groups, v)[groups] / sizes for v in (totals, own))
        spread = deviations.std() if known.any() else 0
        equal = (np.abs(misfits) <= 0.05 * spread)[sizes > 1]
        mixed = (np.abs(deviations) > 0.1 * spread)[sizes > 1]
        if mixed.sum() >= 30 and equal[mixed].mean() >= 0.9:
            message = (
                f"{column.name} is {measure.name} over the other rows with the same {key.name}, "
                f"{support(int(equal.sum()), len(equal))}. That gives each row's own away."
            )
            size = float(equal.mean())
            return accuse(sample, [column], "high", message, REASON, size, remedy=REMEDY)
    return None
