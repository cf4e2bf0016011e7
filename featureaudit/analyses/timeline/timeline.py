"""The sample in time order, and the slices that it is averaged in."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featureaudit import phrasing
from featureaudit.errors import NotRun
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.clock import YEAR, as_dates
from featureaudit.scanning.column import Column
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.periods import Periods
from featureaudit.scanning.scan import Scan
from featureaudit.stats.change_points import likeliest_cut
from featureaudit.stats.processes import Background

FEWEST_ROWS = 20
SLICES, OWN_SLICES = 150, 60  # The second is for a column whose holes empty some shared slice.
FINE_SLICES = 900
# Each cycle's length, the span that it needs, and its harmonics.
CYCLES = ((YEAR, 1.2 * YEAR, 12), (7 * DAY, 14 * DAY, 7), (DAY, 2 * DAY, 8))
FUNDAMENTAL = 3.0  # Most seasons are close to one sine wave, which is thus expected to be larger.


def nearest(sorted_values: np.ndarray, wanted: np.ndarray | float) -> np.ndarray:
    """The place of the value nearest to each one wanted."""
    return np.searchsorted((sorted_values[1:] + sorted_values[:-1]) / 2, wanted)


def tick_edges(moments: np.ndarray) -> np.ndarray:
    """Where each distinct time starts, and where the last one ends."""
    return np.flatnonzero(np.diff(moments, prepend=-np.inf, append=np.inf))


@dataclass(frozen=True, eq=False)
class Slices:
    """Runs of about equal rows. Rows of one time are never parted, nor those of a day if the
    span is long.
    """

    moments: np.ndarray
    calendar: bool
    most: int

    @cached_property
    def edges(self) -> np.ndarray:
        ticks = tick_edges(self.moments)
        if self.calendar and len(days := tick_edges(self.moments // DAY)) > 100:
            ticks = days
        if len(ticks) <= 1.35 * self.most:
            return ticks
        return np.unique(ticks[nearest(ticks, np.linspace(0, len(self.moments), self.most + 1))])

    @cached_property
    def times(self) -> np.ndarray:
        start = self.moments[0]
        return start + np.add.reduceat(self.moments - start, self.edges[:-1]) / np.diff(self.edges)

    @cached_property
    def background(self) -> Background:
        return Background(self.times, np.diff(self.edges), self._waves())

    def _waves(self) -> np.ndarray | None:
        span, step = np.ptp(self.moments), np.median(np.diff(np.unique(self.moments)))
        waves = []
        for length, needed, harmonics in CYCLES if self.calendar else ():
            if span < needed or step > length / 1.9 or span > 2 * self.most * length:
                continue
            turn = np.exp(2j * np.pi * (self.moments % length / length))
            wave = np.ones_like(turn)
            for harmonic in range(1, min(harmonics, round(length / step / 2)) + 1):
                wave *= turn
                mean = np.add.reduceat(wave, self.edges[:-1]) / np.diff(self.edges)
                mean *= 1 / harmonic if harmonic > 1 else FUNDAMENTAL
                waves += [mean.real, mean.imag]
        return np.column_stack(waves) if waves else None


@dataclass(frozen=True, eq=False)
class Subseries:
    """Some of the timeline's rows: those where a column has something to say."""

    places: np.ndarray  # In the timeline.
    moments: np.ndarray
    slices: Slices
    edges: np.ndarray  # Of the slices, among `places`.
    ticks: np.ndarray  # Where a change may be placed, among `places`.

    def means(self, signal: np.ndarray) -> np.ndarray:
        return np.add.reduceat(signal, self.edges[:-1], dtype=float) / np.diff(self.edges)

    def shares_from(self, place: int) -> np.ndarray:
        """The share of each slice's rows that stand at or after a place of the series."""
        return np.clip((self.edges[1:] - place) / np.diff(self.edges), 0, 1)

    def likeliest_place(
        self, signal: np.ndarray, first: int, last: int, free: tuple[int, float] = (0, np.inf)
    ) -> int:
        """Dates a step between the rows, more finely than the slices do. It starts by the slice
        `first` and is complete by `last`; `free` bounds the slices that no other step disturbs.
        """
        start = self.edges[max(first - 8, free[0])]
        stop = self.edges[int(min(last + 8, free[1], len(self.edges) - 1))]
        near = self.ticks[
            (self.ticks > self.edges[first - 1]) & (self.ticks < self.edges[last + 1])
        ]
        return int(start + likeliest_cut(signal[start:stop].astype(float), near - start))

    @cached_property
    def fine(self) -> "Subseries":
        slices = Slices(self.moments, self.slices.calendar, FINE_SLICES)
        return replace(self, slices=slices, edges=slices.edges)


@dataclass(frozen=True, eq=False)
class Timeline:
    """A *place* is an index into `rows` and `moments`."""

    time: Column
    periods: Periods
    rows: np.ndarray  # Of the uniform sample, in time order.
    moments: np.ndarray
    sliced: Subseries | None = None  # A part keeps the slices of the whole, where it fills them.

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def calendar(self) -> bool:
        return self.periods.clock.calendar

    @cached_property
    def ticks(self) -> np.ndarray:
        return tick_edges(self.moments)

    @cached_property
    def whole(self) -> Subseries:
        if self.sliced:
            return self.sliced
        slices = Slices(self.moments, self.calendar, SLICES)
        return Subseries(np.arange(self.size), self.moments, slices, slices.edges, self.ticks)

    def series(self, kept: np.ndarray) -> Subseries | None:
        """The rows flagged in `kept`, unless they are too few."""
        if kept.all():
            return self.whole
        places = np.flatnonzero(kept)
        moments = self.moments[places]
        if len(places) < FEWEST_ROWS or moments[0] == moments[-1]:
            return None
        slices, edges = self.whole.slices, np.searchsorted(places, self.whole.edges)
        if (np.diff(edges) < 0.2 * kept.mean() * np.diff(self.whole.edges)).any():
            slices = Slices(moments, self.calendar, OWN_SLICES)
            edges = slices.edges
        return Subseries(places, moments, slices, edges, tick_edges(moments))

    def part(self, kept: np.ndarray) -> "Timeline | None":
        """The rows flagged in `kept` as a timeline of their own, unless they are too few."""
        series = self.series(kept)
        if series is None or len(series.ticks) <= 3:
            return None
        sliced = replace(series, places=np.arange(len(series.places)))
        return replace(self, rows=self.rows[kept], moments=series.moments, sliced=sliced)

    def spread(self, series: Subseries, figures: np.ndarray) -> np.ndarray:
        """A series' figures at their places, with NaN at the others."""
        everywhere = np.full(self.size, np.nan)
        everywhere[series.places] = figures
        return everywhere

    def snapped(self, place: int) -> int:
        """The nearest place at which a new time starts, or the end."""
        return int(self.ticks[nearest(self.ticks, place)])

    def same_date(self, first: int, second: int, slack: int) -> bool:
        """Whether two places are the same date, as far as can be told."""
        return abs(first - second) <= slack + self.size // 400

    def a_year_apart(self, start: int, stop: int) -> list[slice]:
        """The same dates in the years before and after, where the table holds most of them."""
        first, last = self.moments[[start, stop - 1]]
        if not self.calendar or last - first > 0.9 * YEAR:
            return []
        bounds = (np.searchsorted(self.moments, [first + by, last + by]) for by in (-YEAR, YEAR))
        return [slice(low, high) for low, high in bounds if high - low >= (stop - start) / 3]

    @cached_property
    def precision(self) -> str:
        """numpy's unit for spelling a moment: finer than the period, but no finer than the data."""
        if self.periods.clock.form == "year" and self.time.whole:
            return "Y"
        if self.periods.unit.seconds > DAY or not (self.moments % DAY).any():
            return "D"
        return "m" if self.periods.unit.seconds >= 3600 else "s"

    def spell(self, moment: float) -> str:
        if self.calendar:
            date = as_dates(np.array(moment)).astype(f"M8[{self.precision}]")
            return str(date).replace("T", " ")
        if shown := self.time.show.examples([moment]):
            return f"{self.time.name} = {shown[0]}"
        share = np.searchsorted(self.moments, moment) / self.size
        return f"the {phrasing.percent(round(share, 2))} mark of {self.time.name}"

    def when(self, place: int) -> str:
        return self.spell(float(self.moments[place]))

    def iso(self, moment: float) -> str | None:
        return str(as_dates(np.array(moment)).astype("M8[D]")) if self.calendar else None


@analysis
def timeline_of(scan: Scan) -> Timeline:
    time, periods = scan.time, scan.periods
    if time is None or periods is None:
        raise NotRun("No time column was given with --time, and none could be inferred.")
    if time.role != "time" and time in scan.aside:
        raise NotRun(
            f"The inferred time column, {time.name}, is suspected of leakage, so it cannot be "
            "trusted to order the rows. Name the time column with --time."
        )
    moments = periods.clock(time.values[scan.uniform()])
    rows = np.flatnonzero((moments >= periods.span[0]) & (moments <= periods.span[1]))
    # The sample stands in random order, so the rows of one time do too.
    rows = rows[np.argsort(moments[rows], kind="stable")]
    timeline = Timeline(time, periods, rows, moments[rows])
    if timeline.size < FEWEST_ROWS:
        raise NotRun(f"Fewer than {FEWEST_ROWS} rows have a time.")
    if len(timeline.ticks) < 3:
        raise NotRun(f"{time.name} holds a single time.")
    return timeline
