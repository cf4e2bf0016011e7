"""What has arrived since the last run, beside the periods before it.

A table that holds its own past supplies those periods itself. For a source that is only its newest
batch, or that has no dates, they come from the ledger that each run hands on.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from featureaudit.analyses.loads import (
    SETTLED,
    Calendar,
    Dating,
    Habits,
    loaded,
    rows_by_period,
    time_of,
    unit_of,
)
from featureaudit.analyses.period_figures import summed_up
from featureaudit.config.settings import SEVERITIES
from featureaudit.result import Finding
from featureaudit.result.ledger import NEWEST, Fault, Figures, Ledger, Period, Sighting, mostly_lost
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.clock import Clock
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import FEWEST_ROWS
from featureaudit.scanning.scan import Scan
from featureaudit.stats.forecast import FEWEST_PERIODS

WINDOW = 42  # The periods that give the normal range: six of each weekday.
LONGEST_WINDOW = 200
MOST_NEW = 62
LATE_ROWS = 7  # One of the last so many periods is judged again if it gains many rows.
FOLLOWED = 14  # For so many periods after a fault, its rows are looked at again.
REMEMBERED = 400
OWN_PAST = 3  # A table with fewer periods is one batch, which may run over midnight.
DIGEST = "\0"  # Opens the key of a level that is known only by its digest.


@dataclass(frozen=True, eq=False)
class Watch:
    """What a run needs in order to judge the newest rows."""

    ledger: Ledger
    now: datetime


@dataclass(frozen=True, eq=False)
class Arrivals:
    before: Ledger
    after: Ledger  # But for tonight's periods and faults.
    calendar: Calendar
    today: str
    rows: dict[int, int]  # Of the table, by period.
    periods: dict[int, Period]  # In order: the table's own, and those that the ledger remembers.
    held: list[int]  # Those that this table speaks for, less one that is still being loaded.
    new: list[int]  # Of those, the ones that no run has judged.

    @property
    def growing(self) -> bool:
        return bool(self.after.rows)

    @property
    def dated(self) -> bool:
        return self.after.time is not None

    @cached_property
    def filled(self) -> list[int]:
        """The periods with rows enough to show that a fault has ended."""
        rows = {number: period.rows for number, period in self.periods.items() if period.rows}
        usual = np.median([*rows.values()]) if rows else 0
        return [number for number, count in rows.items() if count >= usual / 4]

    @cached_property
    def seasoned(self) -> bool:
        """Whether the latest period has like ones to be compared with."""
        latest = max((n for n in self.held if self.periods[n].rows), default=0)
        past = [n for n, period in self.periods.items() if n < latest and period.rows]
        like = any((latest - n) % self.calendar.cycle == 0 for n in past)
        return like and len(past) >= FEWEST_PERIODS

    def supersedes(self, earlier: Ledger | None) -> bool:
        """One batch is better judged by like ones than by an earlier run. But a change that was
        found before there were any is followed to its end.
        """
        mature = earlier is not None and (earlier.seasoned or earlier is self.before)
        return mature and self.seasoned and not self.growing

    def across_a_weekend(self, earlier: Ledger | None) -> bool:
        """Whether this batch and an earlier run's are of days that a weekend makes unlike."""
        if self.growing or not (self.dated and earlier and earlier.sightings) or earlier.rows:
            return False
        then, now = (ledger.sightings[-1].newest for ledger in (earlier, self.after))
        return bool((now - then) % 7) and any(map(self.calendar.on_a_weekend, (then, now)))


@dataclass(frozen=True)
class _Load:
    """What the source holds tonight."""

    content: str
    periods: dict[int, Period]  # Up to the one that is due, which may be empty.
    newest: int
    rows: dict[int, int] = field(default_factory=dict)  # By period, if they have dates.
    growing: bool = False
    ahead: int = 0


@analysis
def arrivals_of(scan: Scan, watch: Watch) -> Arrivals:
    before, timed = watch.ledger, time_of(scan)
    name = timed[0].name if timed else None
    if before.time != name or not before.sightings:
        before = Ledger(time=name, unit=unit_of(*timed) if timed else "day")
    habits = Habits(before.sightings, Calendar(before.unit), watch.now.timestamp())
    key = _key(scan, before)
    load = (
        _dated(scan, before, habits, key, *timed) if timed else _undated(scan, before, habits, key)
    )
    rows, newest, held = load.rows if load.growing else {}, load.newest, list(load.periods)
    if timed and (rows or held[-1] > newest) and habits.still_loading(held[-1], rows):
        held.pop()
    last = before.sightings[-1] if before.sightings else None
    advanced = bool(last and (newest > last.newest if timed else load.content != before.content))
    seen = Sighting(at=habits.now, newest=newest, rows=rows.get(newest, 0), advanced=advanced)
    after = replace(
        before,
        content=load.content,
        ahead=load.ahead,
        key=tuple(column.name for column in key),
        rows=rows,
        judged=max((n for n in held if n <= newest), default=before.judged),
        sightings=habits.after(seen),
    )
    oldest = min(_first_needed(before, newest), *load.periods)
    remembered = {n: period for n, period in before.periods.items() if n >= oldest}
    return Arrivals(
        before=before,
        after=after,
        calendar=habits.calendar,
        today=f"{watch.now:%Y-%m-%d}",
        rows=load.rows,
        periods=dict(sorted((remembered | load.periods).items())),
        held=held,
        new=[number for number in held if _is_new(number, load, before)],
    )


def _dated(
    scan: Scan, ledger: Ledger, habits: Habits, key: list[Column], time: Column, clock: Clock
) -> _Load:
    calendar = habits.calendar
    dating = Dating(time.plan, clock, calendar)
    present = loaded(rows := rows_by_period(scan, time, dating))
    if ledger.sightings and calendar.start(ledger.sightings[-1].newest) <= habits.now:
        # The table has never been dated ahead, so such dates are typos.
        present = [n for n in present if calendar.start(n - 1) <= habits.now] or present
    if len(present) < OWN_PAST:
        newest = max(present, key=rows.__getitem__)
        content, batch = summed_up(scan, {0: scan.rows}, key)
        periods = {newest: batch[0]} | _awaited(ledger, newest, habits.due(newest))
        return _Load(content, periods, newest, rows)
    newest = present[-1]
    first = max(_first_needed(ledger, newest), present[0], newest - LONGEST_WINDOW)
    last = min(max(newest, habits.due(newest)), newest + MOST_NEW)
    window = {number: rows.get(number, 0) for number in range(first, last + 1)}
    content, periods = summed_up(scan, window, key, time, dating)
    if first == present[0] and first in ledger.periods:  # A rolling window may cut it short.
        del periods[first]
    return _Load(content, periods, newest, rows, growing=True)


def _undated(scan: Scan, ledger: Ledger, habits: Habits, key: list[Column]) -> _Load:
    content, batch = summed_up(scan, {0: scan.rows}, key)
    today = habits.calendar.period(habits.now)
    again = habits.replayed and habits.calendar.period(ledger.sightings[-1].at) == today
    due = today + (ahead := ledger.ahead + again)
    newest = ledger.sightings[-1].newest if content == ledger.content else due
    return _Load(content, {newest: batch[0]} | _awaited(ledger, newest, due), newest, ahead=ahead)


def _awaited(ledger: Ledger, newest: int, due: int) -> dict[int, Period]:
    """Only the days after a batch are known to be empty: one before it may have had no run."""
    first = max(newest, ledger.judged or newest, due - MOST_NEW) + 1
    return dict.fromkeys(range(first, due + 1), Period())


def _is_new(number: int, load: _Load, ledger: Ledger) -> bool:
    if ledger.judged is None or not load.growing:
        return ledger.judged is not None
    age = load.newest - number
    grown = age < LATE_ROWS and load.rows.get(number, 0) > SETTLED * ledger.rows.get(number, np.inf)
    return grown or (number > min(ledger.judged, load.newest) and age < MOST_NEW)


def _key(scan: Scan, ledger: Ledger) -> list[Column]:
    """A batch that is loaded twice no longer shows which column was unique."""
    declared = [column for column in scan.columns if column.role == "key"]
    known = [scan.by_name[name] for name in ledger.key if name in scan.by_name]
    return declared or known or [column for column in scan.columns if column.like_a_key][:1]


def _first_needed(ledger: Ledger, newest: int) -> int:
    """A fault that lasts is held against the periods before it began."""
    judged = newest if ledger.judged is None else max(ledger.judged, newest - MOST_NEW)
    followed = (fault.first for fault in ledger.faults if fault.last >= judged - FOLLOWED)
    return min(judged, newest, *followed) - WINDOW


def next_ledger(scan: Scan, watch: Watch, findings: Sequence[Finding]) -> Ledger:
    arrivals = arrivals_of(scan, watch)
    before, after, periods = arrivals.before, arrivals.after, arrivals.periods
    fresh = [after.judged] if len(after.rows) > WINDOW else arrivals.held
    oldest = max(min(periods), max(periods) - LONGEST_WINDOW)
    shown = tuple(column.name for column in scan.columns if column.show.trusted)
    # What an earlier run stored may be more than this one is allowed to.
    untrusted = {*before.shown} - {*shown}
    barred = [c for c in scan.columns if not c.show.values or c.name in untrusted]
    recent = {n: _within(period, scan) for n, period in before.periods.items() if n >= oldest}
    kept = {number: _screened(period, barred) for number, period in recent.items()}
    for number in arrivals.held:
        if number in fresh and not (arrivals.growing and number in kept):
            kept[number] = _screened(periods[number], scan.columns)
    after = replace(after, periods=kept, shown=shown, seasoned=arrivals.seasoned)
    if mostly_lost(findings):  # The periods are judged when their rows are back.
        return replace(after, judged=before.judged)
    return replace(after, faults=_faults(arrivals, findings))


def _within(period: Period, scan: Scan) -> Period:
    return replace(period, columns={n: f for n, f in period.columns.items() if n in scan.by_name})


def _screened(period: Period, columns: Iterable[Column]) -> Period:
    """With only what may be stored of these columns."""
    own = (c for c in columns if c.name in period.columns)
    stored = {c.name: _stored(c, period.columns[c.name], period.sampled) for c in own}
    return replace(period, columns=period.columns | stored)


def _stored(column: Column, figures: Figures, rows: int) -> Figures:
    hidden = column.show.redacted or (column.show.private and figures.tenths)
    if hidden or rows - figures.missing < FEWEST_ROWS:
        return Figures(missing=figures.missing)
    if figures.levels is None:
        return figures
    known = {label: n for label, n in figures.levels.items() if label[:1] == DIGEST}
    plain = {label: n for label, n in figures.levels.items() if label not in known}
    clear, digests = column.show.stored_levels(plain)
    return replace(figures, levels=clear | known | {DIGEST + key: n for key, n in digests.items()})


def _faults(arrivals: Arrivals, findings: Sequence[Finding]) -> tuple[Fault, ...]:
    """Tonight's, and those that could not be looked at again. The others have been repaired."""
    calendar, latest = arrivals.calendar, max(arrivals.held, default=0)
    known = {fault.id: fault for fault in arrivals.before.faults}
    faults = {
        fault.id: fault
        for fault in known.values()
        if fault.last > latest - REMEMBERED
        if not (fault.first in followed(arrivals, fault) and arrivals.periods[fault.first].rows)
    }
    for finding in (f for f in findings if f.check.startswith(NEWEST) and f.at):
        if finding.severity == "low" and finding.id not in known:
            continue
        assert finding.at is not None
        first = calendar.containing(finding.at) if arrivals.dated else latest
        last = calendar.containing(finding.until) if finding.until else latest
        earlier = known.get(finding.id)
        faults[finding.id] = Fault(
            id=finding.id,
            check=finding.check,
            columns=finding.columns,
            severity=min(finding.severity, (earlier or finding).severity, key=SEVERITIES.index),
            at=finding.at,
            first=earlier.first if earlier else first,
            last=last,
            accepted=finding.accepted is not None,
        )
    return tuple(faults.values())


def followed(arrivals: Arrivals, fault: Fault) -> list[int]:
    """The periods of an earlier fault that can be judged again."""
    recent = fault.last >= (arrivals.before.judged or 0) - FOLLOWED
    return [n for n in arrivals.held if recent and fault.first <= n <= fault.last]
