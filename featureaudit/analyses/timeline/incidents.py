"""Changes that fall on one date are taken to have one cause."""

from dataclasses import dataclass
from functools import partial
from typing import get_args

from featureaudit.analyses.timeline.change import Change, Kind
from featureaudit.analyses.timeline.search import History, history_of, together
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.scan import Scan

KINDS = get_args(Kind)
SEVERAL = 3
LONGEST_UNRELIABLE, LONGEST_ONGOING = 1 / 3, 0.15  # Shares of the rows.
EXTREME = {"level": 2.0, "spread": 1.5, "missing": 1.2, "unit": 0.0, "empty": 0.0, "frozen": 0.0}


@dataclass(frozen=True, eq=False)
class Incident:
    changes: list[Change]  # The first speaks for the rest.
    unreliable: tuple[int, int] | None = None  # The places between which rows cannot be trusted.

    @property
    def lead(self) -> Change:
        return self.changes[0]


def incidents_of(scan: Scan) -> list[Incident]:
    return _incidents(scan, history_of(scan))


@analysis
def _incidents(_: Scan, history: History) -> list[Incident]:
    timeline = history.timeline
    periods, rest = _unreliable_periods(timeline, history.changes)
    lasting = [change for change in rest if not change.brief or _is_news(timeline, change)]
    return periods + by_date(timeline, lasting)


def by_date(timeline: Timeline, changes: list[Change]) -> list[Incident]:
    groups: list[list[Change]] = []
    for change in sorted(changes, key=lambda change: (change.slack, -change.size)):
        near = (g for g in groups if together(g[0].edge, change.edge, change.slack, timeline))
        if (group := next(near, None)) is None:
            groups.append(group := [])
        group.append(change)
    groups.sort(key=lambda group: group[0].edge)
    return [Incident(sorted(group, key=partial(_precedence, group))) for group in groups]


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


def _is_news(timeline: Timeline, change: Change) -> bool:
    """An extreme change in the last rows is brief only because the table ends."""
    return change.stop is None and change.start > 0.9 * timeline.size and change.size >= 3


def _stretch(timeline: Timeline, change: Change) -> tuple[int, int]:
    """The rows in the odd state: of a step, those on its shorter side."""
    if change.stop is not None:
        return change.start, change.stop
    return (0, change.start) if 2 * change.start < timeline.size else (change.start, timeline.size)


def _unreliable_periods(
    timeline: Timeline, changes: list[Change]
) -> tuple[list[Incident], list[Change]]:
    """The periods, and the changes that they leave unexplained."""
    periods = []
    faults = [c for c in changes if c.size >= EXTREME.get(c.kind, float("inf"))]
    for seed in sorted(faults, key=lambda change: (change.slack, -change.size)):
        if seed not in changes:
            continue
        start, stop = _stretch(timeline, seed)
        slack = (stop - start) // 8

        def matches(change: Change, ends: tuple[int, int] = (start, stop), by: int = slack) -> bool:
            pairs = zip(_stretch(timeline, change), ends, strict=True)
            return all(together(a, b, by + change.slack, timeline) for a, b in pairs)

        members = [change for change in faults if change in changes and matches(change)]
        if not _is_unreliable(timeline, members, start, stop):
            continue
        members += [
            change
            for change in changes
            if change not in members
            and change.kind != "gap"
            and all(
                any(together(end, edge, change.slack, timeline) for edge in (start, stop))
                for end in change.ends
            )
        ]
        periods.append(Incident(members, (start, stop)))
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
