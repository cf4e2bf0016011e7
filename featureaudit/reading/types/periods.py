"""pandas' periods as Arrow stores them: a count of months, weeks or the like since 1970."""

import re

import polars as pl

from featureaudit.reading.types.dates import MOMENT, MONTHS

_IN_MONTHS = {"Y": 12, "A": 12, "Q": 3, "M": 1}
_IN_SECONDS = {"D": 86_400, "h": 3_600, "H": 3_600, "min": 60, "T": 60, "s": 1, "S": 1}
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")


def starts(counts: pl.Series, metadata: str | None) -> pl.Series:
    """When each period starts. With an unknown frequency, the counts stay as they are."""
    found = re.search(r'"freq": ?"[0-9]*(\w+)(?:-([A-Z]{3}))?"', metadata or "")
    unit, end = found.groups("") if found else ("", "")
    if unit in _IN_MONTHS:
        # A fiscal year is numbered by the year in which it ends.
        months = counts * _IN_MONTHS[unit] + MONTHS.get(end.lower(), 12) - 12
        start = pl.datetime(1970, 1, 1).dt.offset_by(pl.lit(months.cast(pl.String) + "mo"))
        return pl.select(start).to_series()
    if unit == "W" and end in _WEEKDAYS:
        # The week numbered 1 that ends on a Sunday starts three days before 1970.
        counts, unit = 7 * counts - 10 + _WEEKDAYS.index(end), "D"
    return (counts * _IN_SECONDS[unit] * 10**6).cast(MOMENT) if unit in _IN_SECONDS else counts
