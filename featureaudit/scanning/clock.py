"""Which clock the numbers of a time column follow."""

import numpy as np

from featureaudit.reading.types.timestamps import SIZES, YEAR, Clock
from featureaudit.scanning import names
from featureaudit.scanning.kinds import YEARS
from featureaudit.scanning.outline import Outline

__all__ = ["YEAR", "Clock", "as_dates", "clock_of"]

# The years that each form is believed for. Smaller Unix times are more often counters, and the
# days of SAS, Stata and R are smaller than a spreadsheet's.
ERAS = {"year": YEARS, "digits": (1800, 2100), "epoch": (1979, 2103), "serial": (1982, 2064)}
LATEST = 253_402_214_400  # The last day of the year 9999.


def clock_of(time: Outline, values: np.ndarray) -> Clock:
    """`values` are the column's sorted distinct values, less placeholders."""
    if time.field.storage == "datetime":
        return Clock("epoch")
    bulk = values[len(values) // 200 : len(values) - len(values) // 200]
    for clock in () if time.field.duration else SIZES:
        nominated = clock.form != "serial" or names.like_a_time(time.name)
        if nominated and clock.fits(bulk).mean() >= 0.99:
            first, last = as_dates(clock(bulk[[0, -1]])).astype("M8[Y]").astype(int) + 1970
            if ERAS[clock.form][0] <= first <= last <= ERAS[clock.form][1]:
                return clock
    return Clock("number")


def as_dates(moments: np.ndarray) -> np.ndarray:
    return np.floor(np.clip(moments, -62_135_596_800, LATEST)).astype(np.int64).astype("M8[s]")
