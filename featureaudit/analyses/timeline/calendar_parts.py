"""Columns that only restate the time, such as a year, a month or a weekday. They do not drift."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.scanning.clock import as_dates
from featureaudit.scanning.column import Column
from featureaudit.stats.counts import crosstab, dense_codes

ROWS = 1_500
MOST_VALUES = 366
# Errors, against those of guessing. A time zone or a fiscal year moves rows across the boundaries.
EXACT, CYCLIC, SHIFTED = 0.01, 0.05, 0.3
FORMATS = ("%Y", "%Y%m", "%Y-%m", "%m", "%b", "%B", "%V", "%j", "%d", "%u", "%w", "%a", "%A", "%H")


def calendar_parts(timeline: Timeline, columns: Sequence[Column]) -> set[Column]:
    step = max(timeline.size // ROWS, 1)
    rows, moments = timeline.rows[::step], timeline.moments[::step]
    fields = [moments]
    if timeline.calendar:
        dates = pl.Series(as_dates(moments).astype("M8[ms]")).dt
        year, month = dates.year().to_numpy(), dates.month().to_numpy()
        others = dates.quarter(), dates.week(), dates.ordinal_day(), dates.day(), dates.weekday()
        fields += [year, month, year * 12 + month, *map(np.asarray, (*others, dates.hour()))]
    parts = [
        (codes, size, bool(np.count_nonzero(np.diff(codes)) >= 1.5 * size))
        for codes, size in map(dense_codes, fields)
        if 1 < size <= min(MOST_VALUES, len(rows) / 3)
    ]
    few = (c for c in columns if c.role != "target" and c.distinct <= MOST_VALUES)
    return {column for column in few if _restates(column, column.values[rows], parts)}


def _restates(
    column: Column, values: np.ndarray, parts: list[tuple[np.ndarray, int, bool]]
) -> bool:
    """Each part comes as codes, with their number and whether they recur."""
    codes, distinct = dense_codes(values)
    numbered = column.whole and bool((np.diff(column.levels) == 1).all())
    for part, size, recurs in parts:
        if column.distinct == 2 and np.array_equal(codes, part == part[codes.argmax()]):
            return True  # A dummy for one period.
        allowed = CYCLIC if recurs and distinct <= size else -1.0  # As a season or a weekend is.
        if column.distinct > 2 and abs(size - column.distinct) <= size // 10:
            allowed = SHIFTED if numbered else allowed if column.ordered else max(allowed, EXACT)
        if allowed > 0:
            table = crosstab(part, codes, (size, distinct))
            errors, guessing = (len(codes) - n for n in (table.max(1).sum(), table.sum(0).max()))
            if errors <= allowed * guessing and guessing:
                return True
    return False


def spelt_parts(moments: np.ndarray) -> list[set[str]]:
    """For each part of the calendar, its distinct values at these moments."""
    dates = pl.Series(as_dates(moments).astype("M8[ms]")).dt
    parts = [*map(dates.strftime, FORMATS), dates.quarter(), dates.weekday() - 1]
    return [spelt(part) for part in parts]


def spelt(values: Iterable[object]) -> set[str]:
    return {str(value).casefold().lstrip("0") for value in values}
