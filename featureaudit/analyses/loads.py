"""How a source is loaded: its periods, the newest of them, and which should be there by now."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from itertools import pairwise, takewhile
from statistics import median, median_low

import numpy as np
import polars as pl

from featureaudit.result.ledger import Sighting, Unit
from featureaudit.scanning.clock import YEAR, Clock, as_dates
from featureaudit.scanning.column import Column
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.periods import FIRST_MONDAY
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.scan import Scan

SLIGHT = 0.1  # Of the usual rows. A period with fewer holds stray dates, or has barely begun.
RECENT_PERIODS = 60
RECENT_RUNS, RECENT_DAYS = 8, 56
SLACK = DAY / 4
SETTLED = 1.25  # A period that later grows or shrinks by more was not complete when it was seen.


@dataclass(frozen=True)
class Calendar:
    """Numbers the days, weeks or months from 1970."""

    unit: Unit = "day"

    @property
    def seconds(self) -> float:
        return {"day": DAY, "week": 7 * DAY, "month": YEAR / 12}[self.unit]

    @property
    def cycle(self) -> int:
        return 7 if self.unit == "day" else 1

    def periods(self, moments: np.ndarray) -> np.ndarray:
        """A missing moment stays NaN."""
        if self.unit == "month":
            return as_dates(np.nan_to_num(moments)).astype("M8[M]").astype(float) + 0 * moments
        return np.floor((moments - self.start(0)) / self.seconds)

    def period(self, moment: float) -> int:
        return int(self.periods(np.array(moment)))

    def start(self, period: int) -> float:
        if self.unit == "month":
            return float(np.datetime64(period, "M").astype("M8[s]").astype(float))
        return period * self.seconds + FIRST_MONDAY * DAY * (self.unit == "week")

    def iso(self, period: int) -> str:
        return str(as_dates(np.array(self.start(period))).astype("M8[D]"))

    def containing(self, iso: str) -> int:
        return self.period(datetime.fromisoformat(f"{iso}T00:00Z").timestamp())

    def on_a_weekend(self, period: int) -> bool:
        return self.unit == "day" and (period - FIRST_MONDAY) % 7 >= 5


@dataclass(frozen=True)
class Dating:
    """Gives rows their periods, on any worker."""

    plan: ColumnPlan
    clock: Clock
    calendar: Calendar

    def __call__(self, cells: pl.Series) -> np.ndarray:
        return self.calendar.periods(self.clock(self.plan.values(cells)))


def time_of(scan: Scan) -> tuple[Column, Clock] | None:
    """The column that dates the rows. One day's batch has too few dates for it to be inferred."""
    if scan.time and scan.periods:
        usable = scan.periods.clock.calendar and len(scan.time.real[0])
        return (scan.time, scan.periods.clock) if usable else None
    dates = (c for c in scan.features if c.kind == "datetime" and c.ordered and not c.missing)
    return next(((c, Clock("epoch")) for c in dates if 0 < len(c.real[0]) < 3), None)


def unit_of(time: Column, clock: Clock) -> Unit:
    days = np.unique(clock(time.real[0]) // DAY)[-RECENT_PERIODS:]
    step = np.median(np.diff(days)) if len(days) > 2 else 1
    return "month" if step >= 28 else "week" if step >= 7 else "day"


def rows_by_period(scan: Scan, time: Column, dating: Dating) -> dict[int, int]:
    rows: Counter[int] = Counter()
    for part in scan.table.map([time], partial(_count, dating)):
        rows.update(part)
    return dict(sorted(rows.items()))


def _count(dating: Dating, _: np.ndarray, cells: list[pl.Series]) -> dict[int, int]:
    periods = dating(cells[0])
    found, rows = np.unique(periods[np.isfinite(periods)].astype(int), return_counts=True)
    return dict(zip(found.tolist(), rows.tolist(), strict=True))


def loaded(rows: dict[int, int]) -> list[int]:
    """The periods that hold a fair part of the rows that one usually does."""
    recent = np.array([*rows.values()][-RECENT_PERIODS:])
    usual = np.quantile(recent, 0.5, weights=recent, method="inverted_cdf")
    return [period for period, count in rows.items() if count >= SLIGHT * usual]


@dataclass(frozen=True)
class Habits:
    """What earlier runs saw of the source, and what follows for this one."""

    sightings: Sequence[Sighting]
    calendar: Calendar
    now: float

    @cached_property
    def replayed(self) -> bool:
        """Whether old loads are being run through one after another, so that the clock is no guide
        and each run stands for a period.
        """
        times = [s.at for s in self.sightings[-RECENT_RUNS:] if s.advanced]
        gaps = [later - earlier for earlier, later in pairwise([*times, self.now])]
        return len(gaps) > 2 and max(median(gaps), gaps[-1]) < self.calendar.seconds / 4

    def due(self, newest: int) -> int:
        """The latest period that should have arrived."""
        if not self.sightings:
            return newest
        if self.replayed:
            idle = len([*takewhile(lambda s: s.newest >= newest, reversed(self.sightings))])
            return min(newest + idle, max(self.calendar.period(self.now), newest))
        # A fixed extract was never up to date, and bookings are dated ahead of their loading.
        lag = self._lag / self.calendar.seconds
        live = lag > -1 and (lag < 5 or any(s.advanced for s in self.sightings))
        return self.calendar.period(self.now - self._lag) if live else newest

    @property
    def _lag(self) -> float:
        """How long after its start a period is usually there, less some slack for the schedule."""
        daily, start = _last_of_each_day(self.sightings), self.calendar.start
        if self.calendar.unit != "day":
            firsts = [s for s in daily if s.advanced] or daily[:1]
            return max(s.at - start(s.newest) for s in firsts) - SLACK
        alike = [s for s in daily if (self.now // DAY - s.at // DAY) % 7 == 0]
        return median_low(s.at - start(s.newest) for s in alike or daily) - SLACK

    def still_loading(self, period: int, rows: dict[int, int]) -> bool:
        """Whether periods of this age have often grown later; or else, whether it is not over."""

        def age(moment: float, period: int) -> int:
            return 1 if self.replayed else self.calendar.period(moment) - period

        grew = [
            abs(np.log(rows[s.newest] / max(s.rows, 1))) > np.log(SETTLED)
            for s in self.sightings
            if s.newest in rows and s.newest < period
            if age(s.at, s.newest) == age(self.now, period)
        ]
        unfinished = self.calendar.period(self.now) == period
        if unfinished and (self.replayed or not grew):
            return bool(rows) or self.now - self.calendar.start(period) < self._lag
        return sum(grew) > len(grew) / 3 and (len(grew) == 1 or sum(grew) > 1)

    def after(self, sighting: Sighting) -> tuple[Sighting, ...]:
        """The sightings that the next run needs."""
        every = [*self.sightings, sighting]
        daily = _last_of_each_day(every[:-RECENT_RUNS])[-RECENT_DAYS:]
        return (*daily, *every[-RECENT_RUNS:])


def _last_of_each_day(sightings: Sequence[Sighting]) -> list[Sighting]:
    return list({s.at // DAY: s for s in sightings}.values())
