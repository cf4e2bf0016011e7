"""How one column's values in a new period differ from those of like periods."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from featureaudit.analyses.arrivals import DIGEST, Arrivals
from featureaudit.analyses.departures import Departure, Faulty, Series, angles, series_of, share
from featureaudit.analyses.period_figures import MIDDLES
from featureaudit.analyses.timeline.calendar_parts import spelt, spelt_parts
from featureaudit.result.ledger import Figures, Period
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import FEWEST_ROWS, digest
from featureaudit.stats.units import UnitChange, unit_change

SMALLEST_LEVEL = 0.02  # A category is followed if it has this share of some period.
UNSTORED = 2  # Stands for any count so low that a ledger may have left it out.
UNSEEN = 0.6
FLATTEST = 0.01  # Of the usual spread.
STUCK = 0.95


@dataclass(frozen=True)
class Difference:
    kind: Literal["levels", "shares", "unit", "frozen", "zeros", "repeats", "level", "spread"]
    series: Series
    departure: Departure
    place: int  # Of the signal that shows it best.
    unit: UnitChange | None = None

    @property
    def size(self) -> float:
        return float(self.departure.sizes[self.place])


@dataclass(frozen=True, eq=False)
class ColumnValues:
    arrivals: Arrivals
    column: Column

    def difference(
        self, period: int, faulty: Faulty, surprise: float, smallest: float
    ) -> Difference | None:
        if period not in self.figures:
            return None
        differing = self._in_levels if self.by_level else self._in_numbers
        found = differing(period, faulty, surprise, smallest)
        return found if found and not self._marks_the_day(period, faulty) else None

    @cached_property
    def figures(self) -> dict[int, Figures]:
        """Of the periods in which it has values."""
        periods, name = self.arrivals.periods.items(), self.column.name
        return {n: p.columns[name] for n, p in periods if np.isfinite(self._present(p))}

    def _present(self, period: Period) -> float:
        """NaN if there are too few values, or they were not stored."""
        figures = period.columns.get(self.column.name)
        if figures is None or not (figures.levels is not None or figures.tenths or figures.zeros):
            return np.nan
        rows = period.sampled - figures.missing
        return rows if rows >= FEWEST_ROWS else np.nan

    @cached_property
    def by_level(self) -> bool:
        return not self.column.ordered or all(f.levels is not None for f in self.figures.values())

    @cached_property
    def _keys(self) -> dict[str, str]:
        """What each label goes by, since one run may store it in the clear and another not."""
        periods = (*self.arrivals.periods.values(), *self.arrivals.before.periods.values())
        own = (period.columns.get(self.column.name, Figures()) for period in periods)
        labels = {label for figures in own for label in figures.levels or ()}
        if not any(label[:1] == DIGEST for label in labels):
            return {label: label for label in labels}
        return {name: name if name[:1] == DIGEST else DIGEST + digest(name) for name in labels}

    @cached_property
    def levels(self) -> list[str]:
        """The labels that are followed, each in the clear if any period has it so."""
        names = {key: label for label, key in sorted(self._keys.items())}
        common = (
            names[self._keys[label]]
            for number, figures in self.figures.items()
            for label, rows in (figures.levels or {}).items()
            if rows >= SMALLEST_LEVEL * self.arrivals.periods[number].sampled
        )
        return sorted(set(common))

    def level_rows(self, period: Period) -> list[int]:
        levels = period.columns.get(self.column.name, Figures()).levels or {}
        rows = {self._keys[label]: count for label, count in levels.items()}
        return [rows.get(self._keys[label], 0) for label in self.levels]

    @cached_property
    def _shares(self) -> Series:
        def measure(periods: list[Period]) -> tuple[np.ndarray, np.ndarray]:
            rows = np.array(list(map(self.level_rows, periods)))
            present = np.array(list(map(self._present, periods)))
            return angles(np.where(rows < FEWEST_ROWS, UNSTORED, rows), present)

        return series_of(self.arrivals, measure)

    def came_and_went(self, departure: Departure) -> tuple[np.ndarray, np.ndarray]:
        """Flags for the levels that only this period has, and that only the like one has."""
        periods = self.arrivals.periods
        now, then = (
            np.array(self.level_rows(periods[n])) for n in (departure.period, departure.like)
        )
        return (then == 0) & (departure.sizes > 0), (now == 0) & (departure.sizes < 0)

    def _in_levels(
        self, period: int, faulty: Faulty, surprise: float, smallest: float
    ) -> Difference | None:
        # A category that comes or goes matters at half the size of a change in shares.
        # One that no earlier period has had needs less evidence, too.
        found = self.levels and self._shares.departure(
            period, faulty, UNSEEN * surprise, smallest / 2
        )
        if not (found and found.sizes.any()):
            return None
        place = int(np.abs(found.sizes).argmax())
        past = (self.arrivals.periods[n] for n in self.figures if n < period and n not in faulty)
        unseen = (found.sizes > 0) & ~np.any(list(map(self.level_rows, past)), axis=0)
        sure = self._shares.departure(period, faulty, surprise, smallest / 2)
        if unseen.any() or (sure and np.any(self.came_and_went(sure))):
            return Difference("levels", self._shares, found, place)
        found = self._shares.departure(period, faulty, surprise, smallest)
        if not (found and found.sizes.any()):
            return None
        top = int(found.observed.argmax())
        stuck = found.sizes[top] > 0 and share(found.observed[top]) > 0.999
        return Difference(
            "frozen" if stuck else "shares", self._shares, found, top if stuck else place
        )

    @cached_property
    def _ties(self) -> Series:
        """The shares of zero, and of the commonest other number."""

        def measure(periods: list[Period]) -> tuple[np.ndarray, np.ndarray]:
            own = (period.columns.get(self.column.name, Figures()) for period in periods)
            rows = np.array([[figures.zeros, figures.commonest] for figures in own])
            return angles(rows, np.array(list(map(self._present, periods))))

        return series_of(self.arrivals, measure)

    @cached_property
    def spread(self) -> float:
        """That of the numbers other than zero within a period, unless most of them are equal."""
        tenths = np.array([f.tenths for f in self.figures.values() if f.tenths], float)
        if not len(tenths) or np.median(tenths[:, 7] - tenths[:, 2]) == 0:
            return 0.0
        return float(np.quantile(tenths.std(axis=1), 0.5, method="lower"))

    @cached_property
    def _shape(self) -> Series:
        """The mean, in usual spreads, and the logarithm of the spread."""

        def measure(periods: list[Period]) -> tuple[np.ndarray, np.ndarray]:
            own = [period.columns.get(self.column.name, Figures()) for period in periods]
            tenths = np.array([f.tenths or [np.nan] * 10 for f in own], float) / self.spread
            rows = np.array([self._present(p) - f.zeros for p, f in zip(periods, own, strict=True)])
            signals = tenths.mean(axis=1), np.log(tenths.std(axis=1) + FLATTEST)
            return np.column_stack(signals), 2 / np.where(rows < FEWEST_ROWS, np.nan, rows)

        return series_of(self.arrivals, measure)

    def _in_numbers(
        self, period: int, faulty: Faulty, surprise: float, smallest: float
    ) -> Difference | None:
        ties = self._ties.departure(period, faulty, surprise, smallest)
        shape = self._shape.departure(period, faulty, surprise, smallest) if self.spread else None
        place = int(ties.sizes.argmax()) if ties else 0
        tied = ties and ties.sizes[place] > 0
        if ties and tied and share(ties.observed[place]) >= STUCK:
            return Difference("frozen", self._ties, ties, place)
        moved = shape if shape and shape.sizes.any() else None
        if moved and (unit := self._unit(moved)):
            return Difference("unit", self._shape, moved, 0, unit)
        if ties and tied:
            return Difference("repeats" if place else "zeros", self._ties, ties, place)
        if moved:
            place = int(np.abs(moved.sizes).argmax())
            return Difference("spread" if place else "level", self._shape, moved, place)
        return None

    def _unit(self, departure: Departure) -> UnitChange | None:
        numbers = departure.like, departure.period
        old, new = (
            np.interp(np.linspace(0, 1, 101), MIDDLES, np.array(self.figures[n].tenths, float))
            for n in numbers
        )
        return unit_change(old, new, min(self.arrivals.periods[n].sampled for n in numbers))

    def only_value(self, number: int) -> object:
        """The one value that a period holds, or None if it holds several."""
        figures, rows = self.figures[number], self._present(self.arrivals.periods[number])
        if figures.levels is not None and not self.column.ordered:
            return next((self._keys[name] for name, n in figures.levels.items() if n == rows), None)
        return (
            0.0
            if figures.zeros == rows
            else figures.tenths[0]
            if figures.commonest == rows
            else None
        )

    def _marks_the_day(self, period: int, faulty: Faulty) -> bool:
        """Whether it has one value a period, as a holiday flag, a rate or the month does.

        Such a period is a single observation. It counts only if the column had never changed.
        """
        past = [self.only_value(n) for n in self.figures if n < period and n not in faulty]
        value = self.only_value(period)
        if value is None or past.count(None) > len(past) / 2:
            return False
        since = sum(p.rows for n, p in self.arrivals.periods.items() if n >= period or n in faulty)
        others = self.column.present - self.column.real[1].max(initial=0)
        date = np.array([self.arrivals.calendar.start(period)])
        spelling = spelt([f"{value:g}" if isinstance(value, float) else value])
        return len(set(past)) > 1 or others > 1.1 * since or spelling in spelt_parts(date)
