"""Finds the periods in which some figures leave their normal range, and joins them into spells."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import numpy as np

from featureaudit.analyses.arrivals import Arrivals, followed
from featureaudit.config.settings import Severity
from featureaudit.result.ledger import Period
from featureaudit.stats.forecast import forecast

Found = TypeVar("Found")
Faulty = dict[int, bool]  # The periods that are no guide, and whether this check found them so.
LASTING = 0.6  # A fault has ended only when it is this far within the limits, so it won't flicker.
WIDER = 1.5  # Than the widest change of the past, since real series have heavy tails.
# From the periods, a row of signals for each (NaN where it has none), and its sampling variance.
Measure = Callable[[list[Period]], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Departure:
    period: int
    observed: np.ndarray
    expected: np.ndarray
    sizes: np.ndarray  # Signed, and 0 for the signals that are within their range.
    like: int  # The latest normal period that it was compared with.


@dataclass(frozen=True, eq=False)
class Series:
    """Signals that share a normal range, such as the shares of one column's categories."""

    periods: np.ndarray
    values: np.ndarray
    noise: np.ndarray
    cycle: int
    counts: bool = False  # The values are logarithms of counts.
    as_new: "Series | None" = None  # Periods as they were when they arrived.

    @classmethod
    def of(cls, periods: Mapping[int, Period], measure: Measure, cycle: int) -> "Series":
        values, noise = measure([*periods.values()])
        known = np.isfinite(values).all(axis=1) & np.isfinite(noise)
        return cls(np.array([*periods], int)[known], values[known], noise[known], cycle)

    def departure(
        self, period: int, faulty: Faulty, surprise: float, smallest: np.ndarray | float
    ) -> Departure | None:
        """None if the period cannot be judged."""
        here = self.periods == period
        past = (self.periods < period) & ~np.isin(self.periods, [*faulty])
        periods = self.periods[past] if here.any() else self.periods[:0]
        usual = len(periods) and forecast(
            periods, self.values[past], self.noise[past], period, self.cycle
        )
        if not usual:
            return None
        observed = self.values[here][0]
        sizes = usual.departure(observed)
        lenient = LASTING if faulty.get(period) or faulty.get(period - 1) else 1.0
        large = np.abs(sizes) >= lenient * np.maximum(smallest, WIDER * usual.widest)
        noise = self.noise[here][0]
        if self.counts:  # The variance of a count's logarithm depends on the count.
            noise = np.exp(-(observed + usual.expected) / 2)
        odd = large & (usual.surprise(observed, noise) >= lenient * surprise)
        if odd.any():
            for residual in self._when_new(period, faulty, past):
                odd &= residual / sizes < 0.5
        like = int(periods[(period - periods) % self.cycle == 0][-1])
        return Departure(period, observed, observed - sizes, sizes * odd, like)

    def _when_new(self, period: int, faulty: Faulty, past: np.ndarray) -> Iterator[np.ndarray]:
        """How the last two normal periods stood out on arrival. A column that is filled in a day
        or two later always does.
        """
        seen = zip(self.as_new.periods, self.as_new.values, strict=True) if self.as_new else ()
        for number, values in [(n, v) for n, v in seen if n < period and n not in faulty][-2:]:
            like = past & (self.periods < number) & ((number - self.periods) % self.cycle == 0)
            if like.any():
                yield values - np.median(self.values[like], axis=0)


def series_of(arrivals: Arrivals, measure: Measure) -> Series:
    """Of a column."""
    cycle, remembered = arrivals.calendar.cycle, arrivals.before.periods
    as_new = Series.of(remembered, measure, cycle) if arrivals.growing and remembered else None
    return replace(Series.of(arrivals.periods, measure, cycle), as_new=as_new)


@dataclass
class Spell(Generic[Found]):
    at: str
    first: int
    last: int
    told: Severity | None = None  # As an earlier run has reported it.
    found: list[Found] = field(default_factory=list)  # For each of its periods that was judged.
    over: bool = False  # A normal period has followed.


def spells(
    arrivals: Arrivals,
    check: str,
    columns: tuple[str, ...],
    judge: Callable[[int, Faulty], Found | None],
) -> list[Spell[Found]]:
    """`judge` is given a period and those that are no guide, and says what is wrong in it."""
    faults = [fault for fault in arrivals.before.faults if fault.columns == columns]
    own = [fault for fault in faults if fault.check == check]
    unaccepted = (fault for fault in (*faults, *own) if not fault.accepted)
    faulty = {n: f in own for f in unaccepted for n in range(f.first, f.last + 1)}
    found = [Spell[Found](fault.at, fault.first, fault.last, fault.severity) for fault in own]
    ends: dict[int, int] = {}
    for period in sorted({*arrivals.new, *(n for f in faults for n in followed(arrivals, f))}):
        if (wrong := judge(period, faulty)) is None:
            continue
        previous = _latest(arrivals.filled, period)
        spell = next((s for s in reversed(found) if s.first <= period and previous <= s.last), None)
        if spell is None:
            at = arrivals.calendar.iso(period) if arrivals.dated else arrivals.today
            found.append(spell := Spell(at, period, period))
        spell.last, ends[id(spell)] = max(spell.last, period), period
        spell.found.append(wrong)
        if not any(fault.accepted and fault.first == spell.first for fault in own):
            faulty[period] = True
    latest = _latest(arrivals.filled, max(arrivals.held, default=0) + 1)
    for spell in found:
        spell.last = ends.get(id(spell), spell.last)
        spell.over = spell.last < latest
    return [spell for spell in found if spell.found]


def _latest(periods: Iterable[int], before: int) -> int:
    return max((period for period in periods if period < before), default=before - 1)


def angles(counts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shares on the scale of Cohen's h, where the sampling variance is the same for all."""
    return 2 * np.arcsin(np.sqrt(np.minimum(counts / rows[:, None], 1))), 1 / rows


def share(angle: float) -> float:
    return round(float(np.sin(np.clip(angle, 0, np.pi) / 2) ** 2), 3)
