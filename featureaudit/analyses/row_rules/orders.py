"""One date or number that is never above another."""

from collections.abc import Iterator, Sequence

import numpy as np

from featureaudit.analyses.row_rules.candidate import (
    FEWEST_ROWS,
    MOST_BROKEN,
    STEEP,
    Candidate,
    quantities,
    steepness,
)
from featureaudit.rules.conditions import identifier
from featureaudit.rules.terms import reads_as_clock
from featureaudit.scanning.column import Column
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.scan import Scan

SCREENED_ROWS = 128
NEIGHBOURS = 60  # In a wider table, a column is compared with this many on either side.
MOST_PAIRS = 200
FEWEST_LEVELS = 10
CROSSING = 0.1  # Of unrelated rows. Below it, one column is simply the larger.
# Two dates are in order far more often by design than two numbers are, which therefore need more.
STEEP_NUMBERS = 12
LONE = 0.001


def candidates(scan: Scan) -> Iterator[Candidate]:
    dates = [c for c in scan.columns if c.field.storage == "datetime" and len(c.real[0]) > 2]
    numbers = [c for c in quantities(scan.columns) if c.distinct >= FEWEST_LEVELS]
    # A time of day starts again at midnight.
    for columns in (dates, [c for c in numbers if not reads_as_clock(c)]):
        pairs = list(_screened(columns, scan.uniform(SCREENED_ROWS), columns is dates))
        for low, high in pairs[:MOST_PAIRS]:
            if found := _order(scan, low, high, len(pairs)):
                yield found


def _screened(
    columns: Sequence[Column], rows: slice, dates: bool
) -> Iterator[tuple[Column, Column]]:
    values = np.array([column.values[rows] for column in columns]).reshape(-1, rows.stop)
    values = np.floor(values / DAY) if dates else values
    unrelated = np.roll(values, 1, axis=1)
    for step in range(1, min(len(columns), NEIGHBOURS + 1)):
        for low, high in ((slice(-step), slice(step, None)), (slice(step, None), slice(-step))):
            broken = (values[low] > values[high]).sum(axis=1)
            crossing = (unrelated[low] > values[high]).sum(axis=1)
            likely = broken <= 3 * MOST_BROKEN * rows.stop if dates else crossing >= 2 * broken + 4
            for place in np.flatnonzero(likely & (broken <= 3 * MOST_BROKEN * rows.stop)).tolist():
                yield columns[low][place], columns[high][place]


def _order(scan: Scan, low: Column, high: Column, width: int) -> Candidate | None:
    dates = low.field.storage == "datetime"
    x, y = (column.values[scan.uniform()] for column in (low, high))
    names = [identifier(column.name) for column in (high, low)]
    if dates and sum(not (column.real[0] % DAY).any() for column in (low, high)) == 1:
        # A date without a time of day is not before any moment of that day.
        x, y, names = x // DAY, y // DAY, [f"CAST({name} AS DATE)" for name in names]
    known = ~np.isnan(x + y)
    x, y = x[known], y[known]
    # Amounts differ in proportion to their size.
    gaps = np.log1p(y) - np.log1p(x) if not dates and (np.minimum(x, y) >= 0).all() else y - x
    inside, outside = gaps[gaps >= 0], -gaps[gaps < 0]
    # Copies of one column are in order either way round.
    if np.count_nonzero(inside) < max(FEWEST_ROWS, len(gaps) / 10):
        return None
    if len(outside) > max(MOST_BROKEN * len(gaps), 1):
        return None
    crossing = np.count_nonzero(np.roll(x, 1) > y)
    related = crossing >= max(CROSSING * len(gaps), 5 * len(outside) + 20)
    abrupt = not len(outside) or steepness(inside, outside, width) >= (
        STEEP if dates else STEEP_NUMBERS
    )
    lone = len(outside) <= LONE * len(gaps) + 1
    if not (related or abrupt or lone if dates else related and abrupt):
        return None
    return Candidate(
        (high, low),
        f"{high.name} is {'before' if dates else 'below'} {low.name}",
        telling=abrupt and dates,  # Nothing but their meaning says that two numbers must be.
        sql=" >= ".join(names),
        worth_counting=bool(len(outside)) or (dates and not scan.complete),
    )
