"""The dates of a table, including one that is split over year, month and day columns."""

import calendar
from dataclasses import dataclass

import numpy as np

from featureaudit.checks.leakage.inquiry import Inquiry
from featureaudit.scanning.column import Column
from featureaudit.scanning.kinds import words_of

MOST_DATES = 12
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
}


@dataclass(frozen=True, eq=False)
class Moment:
    name: str
    seconds: np.ndarray  # On the inquiry's rows.
    column: Column | None  # None when it is put together from parts.


def moments(inquiry: Inquiry) -> list[Moment]:
    evidence = inquiry.evidence
    given = [column for column in evidence.columns if column.role == "time"]
    dates = [column for column in (*given, *inquiry.suspects) if column.kind == "datetime"]
    found = [Moment(column.name, inquiry.values(column), column) for column in dates[:MOST_DATES]]
    return found + (_assembled(inquiry) if found else [])


def _assembled(inquiry: Inquiry) -> list[Moment]:
    columns = [column for column in inquiry.evidence.features if column.present]
    year = next((c for c in columns if holds_years(c)), None)
    if year is None:
        return []
    nearby = sorted(columns, key=lambda column: abs(column.position - year.position))
    month = next((c for c in nearby if _spans(c, 1, 12, "month") or _names_months(c)), None)
    day = next((c for c in nearby if _spans(c, 1, 31, "day") and c.distinct > 12), None)
    if month is None or day is None:
        return []
    years, months, days = (inquiry.values(column) for column in (year, month, day))
    known = ~np.isnan(years + months + days)
    if not month.ordered:
        numbers = np.array([_MONTHS[label.lower()] for label in month.labels])
        months = numbers[np.where(known, months, 0).astype(int)]
    count = np.where(known, (years - 1970) * 12 + months - 1, 0).astype(int)
    firsts = count.astype("datetime64[M]").astype("datetime64[s]").astype(float)
    name = f"{year.name}/{month.name}/{day.name}"
    return [Moment(name, np.where(known, firsts + (days - 1) * 86_400, np.nan), None)]


def holds_years(column: Column) -> bool:
    return _spans(column, 1800, 2100)


def _spans(column: Column, low: int, high: int, word: str | None = None) -> bool:
    values = column.real[0]
    within = column.ordered and len(values) > 0 and low <= values[0] and values[-1] <= high
    return bool(within and column.whole and (word is None or word in words_of(column.name)))


def _names_months(column: Column) -> bool:
    return 0 < len(column.labels) <= 12 and all(label.lower() in _MONTHS for label in column.labels)
