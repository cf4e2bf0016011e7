"""What has arrived since the last run, beside the periods before it.

A table that holds its own past supplies those periods itself. For a source that is only its newest
batch, or that has no dates, they come from the ledger that each run hands on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from featureaudit.analyses.loads import (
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
from featureaudit.result.ledger import LOST_ROWS, NEWEST, Fault, Figures, Ledger, Period, Sighting
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.forecast import FEWEST_PERIODS

WINDOW = 42  # The periods that give the normal range: six of each weekday.
LONGEST_WINDOW = 200
MOST_NEW = 62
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

    def across_a_weekend(self, earlier: Ledger | None) -> bool:
        """Whether just one of this batch and an earlier run's is from a Saturday or a Sunday."""
        if self.growing or not (self.dated and earlier and earlier.sightings) or earlier.rows:
            return False
        days = (ledger.sightings[-1].newest for ledger in (earlier, self.after))
        return len(set(map(self.calendar.on_a_weekend, days))) == 2


@analysis
def arrivals_of(scan: Scan, watch: Watch) -> Arrivals:
    before, now, timed = watch.ledger, watch.now.timestamp(), time_of(scan)
    name = timed[0].name if timed else None
    if before.time != name or not before.sightings:
        before = Ledger(content=before.content, time=name, unit=unit_of(*timed) if timed else "day")
    calendar = Calendar(before.unit)
    habits = Habits(before.sightings, calendar, now)
    last = before.sightings[-1] if before.sightings else None
    key = _key(scan, before)
    rows = every = dict[int, int]()
    ahead = before.ahead
    if timed:
        dating = Dating(timed[0].plan, timed[1], calendar)
        rows = every = rows_by_period(scan, timed[0], dating)
        present = loaded(rows)
        if last and calendar.start(last.newest) <= now:  # In a live table, later dates are typos.
            present = [n for n in present if calendar.start(n - 1) <= now] or present
        newest = present[-1]
        if len(present) < OWN_PAST:
            rows, newest = {}, max(present, key=rows.__getitem__)
        latest = max(newest, habits.due(newest))
    if timed and rows:
        first = max(_first_needed(before, newest), present[0], newest - LONGEST_WINDOW)
        window = {n: rows.get(n, 0) for n in range(first, min(latest, newest + MOST_NEW) + 1)}
        content, own = summed_up(scan, window, key, timed[0], dating)
        if first in before.periods and first == present[0]:  # A rolling window may cut it.
            del own[first]
    else:
        content, batch = summed_up(scan, {0: scan.rows}, key)
        if not timed:
            ahead += bool(last and habits.replayed and last.at // calendar.seconds == now // 86_400)
            latest = calendar.period(now) + ahead
            newest = last.newest if last and content == before.content else latest
        # A day between two batches may have had a load that no run saw.
        due = range(max(newest + 1, latest - MOST_NEW), latest + 1)
        own = {newest: batch[0]} | {n: Period() for n in due if n > (before.judged or newest)}
    advanced = bool(last and (newest > last.newest if timed else content != before.content))
    sighting = Sighting(at=now, newest=newest, rows=rows.get(newest, scan.rows), advanced=advanced)
    held = list(own)
    if timed and (rows or latest > newest) and habits.still_loading(latest, rows):
        held = [number for number in held if number < latest]
    since = max(min(before.judged, newest) if before.judged is not None else 0, newest - MOST_NEW)
    new = [n for n in held if before.judged is not None and (n > since or not rows)]
    after = replace(
        before,
        content=content,
        ahead=ahead,
        key=tuple(column.name for column in key),
        rows=rows,
        judged=max((n for n in held if n <= newest), default=before.judged),
        sightings=habits.after(sighting),
    )
    oldest = min(_first_needed(before, newest), min(own))
    remembered = {n: p for n, p in before.periods.items() if n >= oldest}
    periods = dict(sorted((remembered | own).items()))
    return Arrivals(before, after, calendar, f"{watch.now:%Y-%m-%d}", every, periods, held, new)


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
    barred = {c.name for c in scan.columns if not c.show.values} | ({*before.shown} - {*shown})
    kept = {n: _without(p, barred, scan) for n, p in before.periods.items() if n >= oldest}
    for number in arrivals.held:
        if number in fresh and not (arrivals.growing and number in kept):
            columns = periods[number].columns.items()
            stored = {name: _stored(scan.by_name[name], figures) for name, figures in columns}
            kept[number] = replace(periods[number], columns=stored)
    faults = _faults(arrivals, findings)
    return replace(after, periods=kept, shown=shown, faults=faults, seasoned=arrivals.seasoned)


def _without(period: Period, barred: set[str], scan: Scan) -> Period:
    columns = {
        name: Figures(missing=figures.missing) if name in barred else figures
        for name, figures in period.columns.items()
        if name in scan.by_name
    }
    return replace(period, columns=columns)


def _stored(column: Column, figures: Figures) -> Figures:
    if column.show.redacted or (column.ordered and not column.show.values):
        return Figures(missing=figures.missing)
    if figures.levels is None:
        return figures
    clear, digests = column.show.stored_levels(figures.levels)
    return replace(figures, levels=clear | {DIGEST + key: n for key, n in digests.items()})


def _faults(arrivals: Arrivals, findings: Sequence[Finding]) -> tuple[Fault, ...]:
    """Tonight's, and those that could not be looked at again. The others have been repaired."""
    calendar, latest = arrivals.calendar, max(arrivals.held, default=0)
    known = {fault.id: fault for fault in arrivals.before.faults}
    blind = any(f.check == LOST_ROWS and not f.accepted for f in findings)
    faults = {
        fault.id: fault
        for fault in known.values()
        if fault.last > latest - REMEMBERED
        if blind or fault.first not in followed(arrivals, fault)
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
