"""Dates that are split over year, month and day columns."""

import calendar

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.scanning.column import Column
from featureaudit.scanning.kinds import YEARS
from featureaudit.scanning.outline import DAY

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
}


def assembled_date(sample: Labelled) -> dict[str, np.ndarray]:
    """Its name and its seconds on the labelled rows, if the table has one."""
    columns = sample.scan.features
    if not (year := next(filter(holds_years, columns), None)):
        return {}
    nearby = sorted(columns, key=lambda column: abs(column.position - year.position))
    month = next(filter(_holds_months, nearby), None)
    day = next((c for c in nearby if _spans(c, 1, 31) and c.distinct > 24), None)
    if month is None or day is None:
        return {}
    years, months, days = (sample.values(column) for column in (year, month, day))
    if not month.ordered:
        numbers = [_MONTHS[label.lower()] for label in month.labels]
        months = np.append(numbers, np.nan)[np.nan_to_num(months, nan=-1).astype(int)]
    firsts = ((years - 1970) * 12 + months - 1).astype("timedelta64[M]") + np.datetime64(0, "M")
    seconds = (firsts - np.datetime64(0, "s")) / np.timedelta64(1, "s") + (days - 1) * DAY
    return {f"{year.name}/{month.name}/{day.name}": seconds}


def holds_years(column: Column) -> bool:
    return _spans(column, *YEARS)


def _spans(column: Column, low: int, high: int) -> bool:
    values = column.real[0]
    within = column.ordered and len(values) > 0 and low <= values[0] and values[-1] <= high
    return bool(within and column.whole)


def _holds_months(column: Column) -> bool:
    named = 0 < len(column.labels) <= 12 and all(name.lower() in _MONTHS for name in column.labels)
    return named or (_spans(column, 1, 12) and column.distinct > 2)
