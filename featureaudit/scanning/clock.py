"""How the numbers of a time column stand for moments."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from featureaudit.scanning import names
from featureaudit.scanning.kinds import YEARS
from featureaudit.scanning.outline import DAY, Outline

YEAR = 365.2425 * DAY
EPOCH_RANGE = (3e8, 4.2e9)  # 1979 to 2103, in seconds. Smaller numbers are more often counters.
EPOCH_UNITS = (1.0, 1e3, 1e6, 1e9)
DIGIT_COUNTS = (6, 8, 10, 12, 14)  # yyyymm to yyyymmddhhmmss
# A spreadsheet's days, from 1982 to 2064. Those of SAS, Stata and R are smaller.
SERIAL_RANGE, SERIAL_1970 = (30_000, 60_000), 25_569
LATEST = 253_402_214_400  # The last day of the year 9999.


@dataclass(frozen=True)
class Clock:
    form: Literal["epoch", "year", "digits", "serial", "number"]
    scale: float = 1.0  # Ticks a second for "epoch"; the number of digits for "digits".

    @property
    def calendar(self) -> bool:
        return self.form != "number"

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Seconds since 1970, or the numbers themselves if they follow no calendar."""
        if self.form in ("epoch", "number"):
            return values / self.scale
        if self.form == "serial":
            return np.round((values.clip(0, 3e6) - SERIAL_1970) * DAY)
        known = np.isfinite(values)
        moments = np.full(len(values), np.nan)
        if self.form == "year":
            years, part = np.divmod(np.clip(values[known], 1, 9999), 1)
            # R and others write the months of a year as twelfths.
            months, rest = np.divmod(np.round(part * 12, 2), 1)
            moments[known] = _month_starts(years * 12 + months) + rest * YEAR / 12
        else:
            year, month, day, hour, minute, second = _split(values[known], int(self.scale))
            days = _month_starts(year * 12 + month - 1) + (day - 1) * DAY
            moments[known] = days + hour * 3600 + minute * 60 + second
        return moments


def clock_of(time: Outline, values: np.ndarray) -> Clock:
    """`values` are the column's sorted distinct values, less placeholders."""
    if time.field.storage == "datetime":
        return Clock("epoch")
    low, high = values[[len(values) // 200, -1 - len(values) // 200]]
    if low >= YEARS[0] and high <= YEARS[1]:
        return Clock("year")
    for digits in DIGIT_COUNTS:
        in_range = low >= 1800 * 10 ** (digits - 4) and high < 2101 * 10 ** (digits - 4)
        if in_range and _spell_dates(values[(values >= low) & (values <= high)], digits):
            return Clock("digits", digits)
    for unit in EPOCH_UNITS:
        if low >= EPOCH_RANGE[0] * unit and high <= EPOCH_RANGE[1] * unit:
            return Clock("epoch", unit)
    if names.like_a_time(time.name) and low >= SERIAL_RANGE[0] and high <= SERIAL_RANGE[1]:
        return Clock("serial")
    return Clock("number")


def as_dates(moments: np.ndarray) -> np.ndarray:
    return np.floor(np.clip(moments, -62_135_596_800, LATEST)).astype(np.int64).astype("M8[s]")


def _month_starts(months_since_year_0: np.ndarray) -> np.ndarray:
    months = (months_since_year_0 - 1970 * 12).astype(np.int64)
    return months.astype("M8[M]").astype("M8[s]").astype(float)


def _split(values: np.ndarray, digits: int) -> list[np.ndarray]:
    full = np.clip(values * 10.0 ** (14 - digits), 0, 1e14 - 1).astype(np.int64)
    month, day, *clock = (full // 10**power % 100 for power in (8, 6, 4, 2, 0))
    return [full // 10**10, month, day + (digits == 6), *clock]


def _spell_dates(values: np.ndarray, digits: int) -> bool:
    _, month, day, hour, minute, second = _split(values, digits)
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    valid &= (hour <= 24) & (minute < 60) & (second < 61) & (values == np.floor(values))
    return bool(valid.mean() >= 0.99)
