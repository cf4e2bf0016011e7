"""Extreme outliers.

Finds: A few values that lie at least `ratio` times as far from the median as all the others, across
a gap that the column's own tail does not explain. A long but unbroken tail is left alone.

Why: They are often an error of unit or of typing, and one of them can decide a mean, a scale or a
least-squares fit.

Wrong when: The value is real, such as the one very large customer.

Do: Check the rows at their source. Correct them, or cap the column at the last ordinary value.
"""

from functools import partial

import numpy as np

from featureaudit.facts.fact import Fact, Facts, about
from featureaudit.phrasing import counted
from featureaudit.result import Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.tails import fences

FEWEST_LEVELS = 10
OVERWHELMING = 50  # Times the width of all the other values.


def run(scan: Scan, *, ratio: float = 3.0) -> Facts:
    columns = [
        column
        for column in scan.columns
        if column.kind in ("numeric", "datetime") and len(column.real[0]) >= FEWEST_LEVELS
    ]
    bounds = {c: pair for c in columns if (pair := _bounds(c, ratio))}
    claims = [(partial(_beyond, *pair), [column]) for column, pair in bounds.items()]
    for column, rows in zip(bounds, scan.table.count_each(claims), strict=True):
        yield _fact(column, *bounds[column], int(rows))
    yield f"{counted(len(bounds), 'column')} of {len(columns):,} with extreme outliers."


def _bounds(column: Column, ratio: float) -> tuple[float, float] | None:
    least, low, middle, high, most = column.percentiles[[0, 10, 50, 90, 100]].tolist()
    if most - middle <= ratio * (high - middle) and middle - least <= ratio * (middle - low):
        return None
    values, rows = column.real
    if not column.counted_exactly:
        # The extremes are of every row, and so lie further out than a sample's would.
        values, rows = np.concatenate([[least], values, [most]]), np.pad(rows, 1)
        rows[[0, -1]] = least < values[1], most > values[-2]
    low, high = fences(values, rows, ratio)
    if (low, high) == (least, most):
        return None
    if not column.counted_exactly:  # Leave room for the ordinary rows that the sample lacks.
        low, high = max(2 * low - middle, least), min(2 * high - middle, most)
    return low, high


def _beyond(low: float, high: float, values: np.ndarray) -> int:
    return int(((values < low) | (values > high)).sum())


def _fact(column: Column, low: float, high: float, rows: int) -> Fact:
    least, most = column.percentiles[[0, -1]].tolist()
    farthest = most if most - high >= low - least else least
    where = "far beyond all the others"
    if shown := column.show.examples([farthest, low, high]):
        where = "as far out as {}, while the others run from {} to {}".format(*shown)
    capped = column.role == "feature" and column.kind != "datetime"
    return about(
        column,
        "medium" if max(most - high, low - least) >= OVERWHELMING * (high - low) else "low",
        f"has {counted(rows, 'value')} {where}",
        "have extreme outliers",
        "Check those rows at their source. Correct them, or cap the values.",
        "transform" if capped else "review",
        Step(operation="cap-outliers", numbers=column.show.parameters([low, high]))
        if capped
        else None,
        size=rows / column.rows,
    )
