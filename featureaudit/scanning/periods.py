"""The time axis, and the periods that it is cut into."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit import phrasing
from featureaudit.scanning import names
from featureaudit.scanning.clock import YEAR, Clock, as_dates, clock_of
from featureaudit.scanning.outline import DAY, Outline
from featureaudit.scanning.personal import holds_births
from featureaudit.scanning.plan import real_levels
from featureaudit.stats.counts import equal_shares

FEWEST_PERIODS, MOST_PERIODS = 26, 61  # The most allowed, for a small table and for a large one.
ROWS_PER_PERIOD = 20
LARGEST = 1e300  # Beyond it, a difference of two times could overflow.
FIRST_MONDAY = 4  # In days since 1970.


@dataclass(frozen=True)
class PeriodUnit:
    name: str
    seconds: float
    code: str  # numpy's unit, which also sets how much of a period's start is spelt out.
    count: int = 1


UNITS = (
    PeriodUnit("second", 1, "s"),
    PeriodUnit("10 seconds", 10, "s", 10),
    PeriodUnit("minute", 60, "m"),
    PeriodUnit("10 minutes", 600, "m", 10),
    PeriodUnit("hour", 3600, "m", 60),
    PeriodUnit("6 hours", 6 * 3600, "m", 360),
    PeriodUnit("day", DAY, "D"),
    PeriodUnit("week", 7 * DAY, "D", 7),
    PeriodUnit("month", YEAR / 12, "M"),
    PeriodUnit("quarter", YEAR / 4, "M", 3),
    PeriodUnit("year", YEAR, "Y"),
    *(PeriodUnit(f"{years} years", years * YEAR, "Y", years) for years in (5, 10, 50, 100, 500)),
)


@dataclass(frozen=True)
class Periods:
    """The first and the last are open-ended, so that stray dates belong somewhere."""

    starts: np.ndarray  # As the clock gives them.
    clock: Clock
    unit: PeriodUnit
    span: tuple[float, float]  # The first and the last moment, less stray ones.

    @property
    def size(self) -> int:
        """The number of periods, and one more for rows without a time."""
        return len(self.starts) + 1

    def __call__(self, times: np.ndarray) -> np.ndarray:
        """The period of each of the time column's encoded values."""
        moments = self.clock(times)
        places = np.maximum(np.searchsorted(self.starts, moments, side="right") - 1, 0)
        return np.where(np.isfinite(moments), places, self.size - 1)

    @property
    def names(self) -> list[str]:
        if not self.clock.calendar:
            return [phrasing.number(start, 10) for start in self.starts.tolist()]
        starts = as_dates(self.starts).astype(f"M8[{self.unit.code}]")
        return [str(start).replace("T", " ") for start in starts]


def inferred_time(outlines: Sequence[Outline], positions: np.ndarray) -> Outline | None:
    """The column to use when `--time` is not given: the best filled; then one that
    the rows are sorted by; then the first.
    """

    def merit(outline: Outline) -> tuple[float, bool, bool, float]:
        filled = round(outline.present / outline.rows, 1)
        return (
            filled,
            outline.kind == "datetime",
            _in_order(outline, positions),
            -outlines.index(outline),
        )

    dates = (
        o for o in outlines if _could_be_the_time(o, positions) and not holds_births(o, positions)
    )
    return max(dates, key=merit, default=None)


def _in_order(outline: Outline, positions: np.ndarray) -> bool:
    times = outline.raw[np.argsort(positions)]
    steps = np.diff(times[~np.isnan(times)])
    return min(np.sum(steps > 0), np.sum(steps < 0)) <= 0.05 * np.count_nonzero(steps)


def _could_be_the_time(outline: Outline, positions: np.ndarray) -> bool:
    if outline.role != "feature" or outline.distinct < 3 or outline.present < 0.8 * outline.rows:
        return False
    if outline.personal or outline.field.day_order_guessed:
        return False
    if outline.kind == "datetime":
        return outline.ordered
    # A number that reads as a date may be anything, so its name asks and its values must agree.
    if not (outline.ordered and names.like_a_time(outline.name)):
        return False
    values = outline.levels[np.isfinite(outline.levels)]
    form = clock_of(outline, values).form if len(values) else None
    return form == "digits" or (
        form in ("epoch", "serial") and (_in_order(outline, positions) or _ends_abruptly(outline))
    )


def _ends_abruptly(outline: Outline) -> bool:
    """Times stop on the day of the extract, where a measurement of their size would tail off.

    The last tenth spans a quarter of the four tenths before it if even, and as much if normal.
    """
    finite = np.isfinite(outline.levels)
    shares = equal_shares(outline.levels[finite], outline.level_rows[finite], 200)
    middle, late, last = shares[[100, 180, 199]]
    return last - late <= 0.6 * (late - middle)


def plan_periods(time: Outline, placeholders: tuple[float, ...]) -> Periods:
    values, rows = real_levels(time, placeholders)
    if not np.isfinite(values).any():
        values, rows = time.levels, time.level_rows
    values, rows = values[np.isfinite(values)], rows[np.isfinite(values)]
    clock = clock_of(time, values)
    moments = _without_strays(np.maximum.accumulate(clock(values)).clip(-LARGEST, LARGEST), rows)
    span = float(moments[0]), float(moments[-1])
    most = min(max(time.present // ROWS_PER_PERIOD, FEWEST_PERIODS), MOST_PERIODS)
    # A period shorter than the step between the times would often be empty.
    step = float(np.median(np.diff(moments))) if len(moments) > 1 else 0.0
    shortest = max((span[1] - span[0]) / most, 0.9 * step)
    if not clock.calendar:
        width = _round_up(max(shortest or 1.0, 1 / LARGEST))
        starts = np.arange(span[0] // width, span[1] // width + 1) * width
        return Periods(
            starts, clock, PeriodUnit(f"step of {phrasing.number(width)}", width, ""), span
        )
    unit = next((unit for unit in UNITS if unit.seconds >= shortest), UNITS[-1])
    return Periods(_calendar_starts(span, unit), clock, unit, span)


def _without_strays(moments: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A few dates such as 1900-01-01 must not stretch the span."""
    low, high = equal_shares(moments, rows, 100)[[1, -2]]
    if rows.sum() < 200 and len(moments) > 10:
        low, high = moments[[1, -2]]
    reach = (high - low) or np.inf
    return moments[(moments >= low - reach) & (moments <= high + reach)]


def _round_up(width: float) -> float:
    power = 10.0 ** np.floor(np.log10(width))
    return float(next(first * power for first in (1, 2, 5, 10) if first * power >= width))


def _calendar_starts(span: tuple[float, float], unit: PeriodUnit) -> np.ndarray:
    first, last = as_dates(np.array(span)).astype(f"M8[{unit.code}]").astype(np.int64)
    origin = {"week": FIRST_MONDAY}.get(unit.name, -1970 if unit.code == "Y" else 0)
    ticks = np.arange(first - (first - origin) % unit.count, last + 1, unit.count)
    return ticks.astype(f"M8[{unit.code}]").astype("M8[s]").astype(float)
