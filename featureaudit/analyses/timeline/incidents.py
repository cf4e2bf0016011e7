"""Changes that fall on one date are taken to have one cause."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from featureaudit.analyses.timeline.change import KINDS, Change
from featureaudit.analyses.timeline.search import drift_over_time
from featureaudit.analyses.timeline.timeline import Timeline, timeline_of
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.clock import Clock
from featureaudit.scanning.scan import Scan

SEVERAL = 3
LONGEST_UNRELIABLE, LONGEST_ONGOING = 1 / 3, 0.15  # Shares of the rows.
EXTREME = {"level": 2.0, "spread": 1.5, "missing": 1.2, "unit": 0.0, "empty": 0.0, "frozen": 0.0}


@dataclass(frozen=True, eq=False)
class Incident:
    changes: list[Change]  # The one that explains most comes first.
    edge: int  # The place at which the data changes.
    group: str  # What its findings share.
    unreliable: tuple[int, int] | None = None  # The places between which rows cannot be trusted.

    @property
    def lead(self) -> Change:
        return self.changes[0]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(change.column.name for change in self.changes))


@analysis
def incidents_of(scan: Scan) -> list[Incident]:
    timeline = timeline_of(scan)
    periods, rest = _unreliable_periods(timeline, drift_over_time(scan).changes)
    lasting = [change for change in rest if not change.brief or is_news(timeline, change)]
    return periods + _by_date(timeline, lasting)


def beside(timeline: Timeline, known: list[Incident], changes: list[Change]) -> list[Incident]:
    """Further changes as incidents, each in the group of a known one on its date."""
    found = []
    for period in known:
        edges = period.unreliable or ()
        own = [change for change in changes if _is_bounded_by(timeline, change, edges)]
        found += [replace(period, changes=own)] * bool(own)
        changes = [change for change in changes if change not in own]
    dates = [incident for incident in known if not incident.unreliable]
    for new in _by_date(timeline, changes):
        same = (old for old in dates if timeline.same_date(old.edge, new.edge, new.lead.slack))
        found.append(replace(new, group=next(same, new).group))
    return found


def _is_bounded_by(timeline: Timeline, change: Change, edges: tuple[int, ...]) -> bool:
    return all(any(timeline.same_date(end, e, change.slack) for e in edges) for end in change.ends)


def _by_date(timeline: Timeline, changes: list[Change]) -> list[Incident]:
    dates: dict[int, list[Change]] = {}
    for change in sorted(changes, key=lambda change: (change.slack, -change.size)):
        near = (edge for edge in dates if timeline.same_date(edge, change.edge, change.slack))
        dates.setdefault(next(near, change.edge), []).append(change)
    return [
        Incident(sorted(own, key=partial(_precedence, own)), edge, _date(timeline, edge))
        for edge, own in sorted(dates.items())
    ]


def _date(timeline: Timeline, place: int) -> str:
    return timeline.when(place) if timeline.calendar else f"place {place}"


def _precedence(group: list[Change], change: Change) -> tuple[bool, bool, int, float]:
    fault = change.kind in ("gap", "unit", "empty", "frozen")
    outdone = any(c.column is change.column and c.size > 1.5 * change.size for c in group)
    slight = change.doubtful or change.brief or change.size < 0.4 or outdone
    return (
        slight,
        not (fault or change.column.role == "target"),
        KINDS.index(change.kind),
        -change.size,
    )


def is_news(timeline: Timeline, change: Change) -> bool:
    """An extreme change in the last rows is brief only because the table ends."""
    return change.stop is None and change.start > 0.9 * timeline.size and change.size >= 3


def rows_between(times: np.ndarray, clock: Clock, low: float, high: float) -> int:
    moments = clock(times)
    return int(np.count_nonzero((moments >= low) & (moments < high)))


def _stretch(timeline: Timeline, change: Change) -> tuple[int, int]:
    """The rows in the odd state: of a step, those on its shorter side."""
    if change.stop is not None:
        return change.start, change.stop
    return (0, change.start) if 2 * change.start < timeline.size else (change.start, timeline.size)


def _unreliable_periods(
    timeline: Timeline, changes: list[Change]
) -> tuple[list[Incident], list[Change]]:
    """The periods, and the changes that they leave unexplained."""
    periods: list[Incident] = []
    faults = [c for c in changes if c.size >= EXTREME.get(c.kind, float("inf"))]
    for seed in sorted(faults, key=lambda change: (change.slack, -change.size)):
        if seed not in changes:
            continue
        start, stop = _stretch(timeline, seed)
        slack = (stop - start) // 8

        def matches(change: Change, ends: tuple[int, int] = (start, stop), by: int = slack) -> bool:
            pairs = zip(_stretch(timeline, change), ends, strict=True)
            return all(timeline.same_date(a, b, by + change.slack) for a, b in pairs)

        members = [change for change in faults if change in changes and matches(change)]
        if not _is_unreliable(timeline, members, start, stop):
            continue
        members += [
            change
            for change in changes
            if change not in members
            and change.kind != "gap"
            and _is_bounded_by(timeline, change, (start, stop))
        ]
        group = f"unreliable period {len(periods) + 1}"
        periods.append(Incident(members, start or stop, group, (start, stop)))
        changes = [change for change in changes if change not in members]
    return sorted(periods, key=lambda period: period.unreliable or ()), changes


def _is_unreliable(timeline: Timeline, members: list[Change], start: int, stop: int) -> bool:
    share = (stop - start) / timeline.size
    if len({change.column for change in members}) < SEVERAL or share > LONGEST_UNRELIABLE:
        return False
    if all(change.kind == "unit" for change in members):
        return False  # Those rows can be converted.
    broken = sum(change.kind in ("empty", "frozen", "missing") for change in members)
    if stop == timeline.size:  # What lasts to the end may be the new normal.
        return broken >= 2 and share <= LONGEST_ONGOING
    extreme = sum(change.size >= 3 for change in members)
    return share >= 0.01 and (broken > 0 or extreme >= SEVERAL or share >= 0.04)
