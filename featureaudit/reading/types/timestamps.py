"""Numbers that stand for moments: years, 20240131, a spreadsheet's days and Unix times."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from featureaudit.reading.types.dates import MOMENT

DAY = 86_400
YEAR = 365.2425 * DAY
_SERIAL_1970 = 25_569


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
            return np.round((values.clip(0, 3e6) - _SERIAL_1970) * DAY)
        known = np.isfinite(values)
        moments = np.full(len(values), np.nan)
        if self.form == "year":
            years, part = np.divmod(np.clip(values[known], 1, 9999), 1)
            # R and others write the months of a year as twelfths.
            months, rest = np.divmod(np.round(part * 12, 2), 1)
            moments[known] = month_starts(years, months + 1) + rest * YEAR / 12
        else:
            year, month, day, hour, minute, second = self._split(values[known])
            days = month_starts(year, month) + (day - 1) * DAY
            moments[known] = days + hour * 3600 + minute * 60 + second
        return moments

    def fits(self, values: np.ndarray) -> np.ndarray:
        """Whether each number is of the right size, and its digits spell a date if they should."""
        low, high = SIZES[self]
        fitting = (values >= low) & (values <= high)
        if self.form != "digits":
            return fitting
        year, month, day, hour, minute, second = self._split(np.where(fitting, values, 0))
        fitting &= (values == np.floor(values)) & (month >= 1) & (month <= 12) & (day >= 1)
        fitting &= month_starts(year, month) + day * DAY <= month_starts(year, month + 1)
        return fitting & (hour <= 24) & (minute < 60) & (second < 61)

    def _split(self, values: np.ndarray) -> list[np.ndarray]:
        full = np.clip(values * 10.0 ** (14 - self.scale), 0, 1e14 - 1).astype(np.int64)
        month, day, *clock = (full // 10**power % 100 for power in (8, 6, 4, 2, 0))
        return [full // 10**10, month, day + (self.scale == 6), *clock]


# The size of a number tells how it counts. Where two clocks fit, the earlier is meant.
SIZES = {
    Clock("year"): (1e3, 3e3),
    **{Clock("digits", n): (10.0 ** (n - 1), 3 * 10.0 ** (n - 1)) for n in (6, 8, 10, 12, 14)},
    **{Clock("epoch", ticks): (1e8 * ticks, 5e9 * ticks) for ticks in (1.0, 1e3, 1e6, 1e9)},
    Clock("serial"): (1e4, 8e4),
}


def month_starts(years: np.ndarray, months: np.ndarray) -> np.ndarray:
    count = ((years - 1970) * 12 + months - 1).astype(np.int64)
    return count.astype("M8[M]").astype("M8[s]").astype(float)


def parse(text: pl.Series) -> pl.Series:
    """Numbers that the user says are dates, each by itself."""
    # A float cannot hold nanoseconds, so they are added later.
    values = text.str.replace("^([0-9]{15,16})[0-9]{3}$", "${1}").cast(pl.Float64, strict=False)
    numbers, seconds = values.to_numpy(), np.full(len(text), np.nan)
    for clock in SIZES:
        # One Unix time in fifty also spells an hour or a minute, which only a column can rule out.
        if clock.scale not in (10, 12):
            fitting = clock.fits(numbers) & np.isnan(seconds)
            seconds[fitting] = clock(numbers[fitting])
    return pl.Series(np.round(seconds * 1e6), nan_to_null=True).cast(pl.Int64).cast(MOMENT)
