"""Columns that only restate the time, such as a year, a month or a weekday. They do not drift."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from featureaudit.checks.drift.history.timeline import Timeline
from featureaudit.measures.counts import crosstab, dense_codes
from featureaudit.scanning.clock import as_dates
from featureaudit.scanning.column import Column
from featureaudit.scanning.kinds import words_of

ROWS = 1_500
MOST_VALUES = 366
CALENDAR_WORDS = {
    "year", "yr", "quarter", "qtr", "season", "month", "mnth", "week", "weekday", "weekend", "dow",
    "day", "dayofweek", "dayofyear", "hour", "hr", "decade", "period",
}  # fmt: skip


def calendar_parts(timeline: Timeline, columns: Sequence[Column]) -> set[str]:
    step = max(timeline.size // ROWS, 1)
    rows, moments = timeline.rows[::step], timeline.moments[::step]
    parts = [dense_codes(moments)]
    if timeline.calendar:
        dates = pl.Series(as_dates(moments).astype("M8[ms]")).dt
        year, month = dates.year().to_numpy(), dates.month().to_numpy()
        others = dates.quarter(), dates.week(), dates.ordinal_day(), dates.day(), dates.weekday()
        each = year, month, year * 12 + month, *others, dates.hour()
        parts += (dense_codes(np.asarray(part)) for part in each)
    parts = [(codes, size) for codes, size in parts if 1 < size <= min(MOST_VALUES, len(rows) / 3)]
    return {column.name for column in columns if _restates(column, rows, parts)}


def named_like_a_part(column: Column) -> bool:
    """For when there is too little time to tell by the values: as `month`, or `order_year`."""
    words = words_of(column.name)
    last = bool(words) and words[-1] in CALENDAR_WORDS - {"period"} and "per" not in words
    return last and column.distinct <= MOST_VALUES and (column.whole or not column.ordered)


def _restates(column: Column, rows: np.ndarray, parts: list[tuple[np.ndarray, int]]) -> bool:
    if column.role == "target" or column.distinct > MOST_VALUES:
        return False
    named = bool(CALENDAR_WORDS & set(words_of(column.name)))
    for part, size in parts:
        if not named and (abs(size - column.distinct) > size // 10 or not _counts(column)):
            continue
        codes, distinct = dense_codes(column.values[rows])
        table = crosstab(part, codes, (size, distinct))
        errors, guessing = len(rows) - table.max(axis=1).sum(), len(rows) - table.sum(axis=0).max()
        # A time zone or a fiscal year moves some rows across the boundaries.
        if errors <= (0.3 if named else 0.01) * guessing and size <= 35 * distinct:
            return True
    return False


def _counts(column: Column) -> bool:
    """Whether its values could be the names or the numbers of three periods or more."""
    return column.distinct > 2 and (not column.ordered or (np.diff(column.levels) == 1).all())
