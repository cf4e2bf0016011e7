"""Columns that only restate the time, such as a year, a month or a weekday. They do not drift."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.scanning.clock import as_dates
from featureaudit.scanning.column import Column
from featureaudit.scanning.names import words_of
from featureaudit.stats.counts import crosstab, dense_codes

ROWS = 1_500
MOST_VALUES = 366
# The words for parts of the calendar, and the most values that each part takes.
CALENDAR_WORDS = {
    "year": 150, "yr": 150, "decade": 15, "quarter": 4, "qtr": 4, "season": 4, "month": 12,
    "mnth": 12, "week": 54, "weekday": 7, "weekend": 2, "dow": 7, "dayofweek": 7, "day": 31,
    "dayofyear": 366, "hour": 24, "hr": 24,
}  # fmt: skip
FILLERS = {"of", "the", "number", "num", "no", "name"}
SPANS = {"per", "last", "this", "next", "past", "prev", "previous", "first", "in", "a"}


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
    """As `month`, `order_year` or `day_of_week`, but not `visits_last_month`."""
    words = [word for word in words_of(column.name) if word not in FILLERS]
    if not words or words[-1] not in CALENDAR_WORDS or SPANS & set(words):
        return False
    most = (
        MOST_VALUES
        if words[-2:] == ["day", "year"]
        else max(CALENDAR_WORDS.get(w, 0) for w in words)
    )
    return column.distinct <= most and (column.whole or not column.ordered)


def _restates(column: Column, rows: np.ndarray, parts: list[tuple[np.ndarray, int]]) -> bool:
    if column.role == "target" or column.distinct > MOST_VALUES:
        return False
    if named_like_a_part(column):
        return True
    named = bool(CALENDAR_WORDS.keys() & set(words_of(column.name)))
    for part, size in parts:
        if column.distinct == 2 and _marks_one_period(column.values[rows], part, size):
            return True
        if not named and (abs(size - column.distinct) > size // 10 or not _counts(column)):
            continue
        codes, distinct = dense_codes(column.values[rows])
        table = crosstab(part, codes, (size, distinct))
        errors, guessing = len(rows) - table.max(axis=1).sum(), len(rows) - table.sum(axis=0).max()
        # A time zone or a fiscal year moves some rows across the boundaries.
        if errors <= (0.3 if named else 0.01) * guessing and size <= 35 * distinct:
            return True
    return False


def _marks_one_period(flags: np.ndarray, part: np.ndarray, size: int) -> bool:
    """As a dummy for one year does: 1 on all of its rows, and 0 on all others."""
    marked = part[flags == 1]
    return size > 2 and len(marked) > 0 and np.array_equal(flags, part == marked[0])


def _counts(column: Column) -> bool:
    """Whether its values could be the names or the numbers of three periods or more."""
    return column.distinct > 2 and (not column.ordered or (np.diff(column.levels) == 1).all())
