"""The dates of a table, including one that is split over year, month and day columns."""

import calendar
from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.scanning.column import Column
from featureaudit.scanning.kinds import YEARS

MOST_DATES = 12
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
}


@dataclass(frozen=True, eq=False)
class Moment:
    name: str
    seconds: np.ndarray  # On the labelled rows.
    column: Column | None  # None when it is put together from parts.


def moments(sample: Labelled) -> list[Moment]:
    scan = sample.scan
    given = [column for column in scan.columns if column.role == "time"]
    dates = [column for column in (*given, *sample.scan.candidates) if column.kind == "datetime"]
    found = [Moment(column.name, sample.values(column), column) for column in dates[:MOST_DATES]]
    return found + (_assembled(sample) if found else [])


def _assembled(sample: Labelled) -> list[Moment]:
    columns = [column for column in sample.scan.features if column.present]
    year = next((c for c in columns if holds_years(c)), None)
    if year is None:
        return []
    nearby = sorted(columns, key=lambda column: abs(column.position - year.position))
    month = next(
        (c for c in nearby if (_spans(c, 1, 12) and c.distinct > 2) or _names_months(c)), None
    )
    day = next((c for c in nearby if _spans(c, 1, 31) and c.distinct > 24), None)
    if month is None or day is None:
        return []
    years, months, days = (sample.values(column) for column in (year, month, day))
    known = ~np.isnan(years + months + days)
    if not month.ordered:
        numbers = np.array([_MONTHS[label.lower()] for label in month.labels])
        months = numbers[np.where(known, months, 0).astype(int)]
    count = np.where(known, (years - 1970) * 12 + months - 1, 0).astype(int)
    firsts = count.astype("datetime64[M]").astype("datetime64[s]").astype(float)
    name = f"{year.name}/{month.name}/{day.name}"
    return [Moment(name, np.where(known, firsts + (days - 1) * 86_400, np.nan), None)]


def holds_years(column: Column) -> bool:
    return _spans(column, *YEARS)


def _spans(column: Column, low: int, high: int) -> bool:
    values = column.real[0]
    within = column.ordered and len(values) > 0 and low <= values[0] and values[-1] <= high
    return bool(within and column.whole)


def _names_months(column: Column) -> bool:
    return 0 < len(column.labels) <= 12 and all(label.lower() in _MONTHS for label in column.labels)
