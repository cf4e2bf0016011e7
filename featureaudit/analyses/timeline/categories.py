"""Categories that appear, vanish or are renamed."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.timeline.change import Change, Movement, Trace
from featureaudit.analyses.timeline.shifts import SHORT
from featureaudit.analyses.timeline.timeline import Subseries, Timeline
from featureaudit.scanning.column import Column
from featureaudit.stats.change_points import standing_out
from featureaudit.stats.distances import cohens_h

MOST_LEVELS = 100
SMALLEST_SHARE = 0.01  # Of the rows during the level's life.
FEWEST_ROWS = 8
OUTSTANDING = 2.5  # Against the longest wait for the level during its life.
ALIKE = 0.4  # Spellings less alike than this may well name different things.
HABIT = 3  # With fewer arrivals, the largest still counts.
MOST_DATES = 4  # With more, levels that come and go are the column's nature.

Level = tuple[str | None, float]  # Its label, if that may be shown, and its share of the rows.


@dataclass(frozen=True)
class _Event:
    value: float
    appears: bool
    at: int  # In the series.
    share: float
    clear: bool  # Abrupt, and well beyond chance.

    @property
    def slack(self) -> int:
        return round(5 / self.share)


def level_changes(
    timeline: Timeline, column: Column, series: Subseries, values: np.ndarray, penalty: float
) -> tuple[list[Change], list[Movement]]:
    """`values` are those of the series."""
    events = sorted(_events(column, values, penalty), key=lambda event: -event.share)
    ends = {event.value: event for event in events if not event.appears}
    visits = [
        (event, end)
        for event in events
        if event.appears
        and (end := ends.get(event.value))
        and end.at - event.at < SHORT * len(values)
    ]
    groups: list[list[_Event]] = []
    for event in events:
        if any(event in visit for visit in visits):
            continue
        reach = min(event.slack, len(values) // 12)
        group = next((g for g in groups if abs(g[0].at - event.at) <= reach), None)
        if group is None:
            groups.append(group := [])
        group.append(event)
    changes = [_change(timeline, column, series, group) for group in groups]
    # A column that keeps gaining labels, as product codes do, is growing and not broken.
    arrivals = sorted((c for c in changes if c.direction > 0), key=lambda c: -c.size)
    usual = arrivals[len(arrivals) < HABIT :]
    changes = [replace(c, doubtful=True) if c in usual else c for c in changes]
    changes += [_visit(timeline, column, series, *visit) for visit in visits]
    if sum(len(change.ends) for change in changes) <= MOST_DATES:
        return changes, []
    sizes = np.array([change.size for change in changes])
    trace = changes[int(sizes.argmax())].trace
    assert trace is not None
    turnover = Movement(column, "turnover", float(sizes.max()), trace)
    return [changes[place] for place in standing_out(sizes, 2.0)], [turnover]


def _events(column: Column, values: np.ndarray, penalty: float) -> list[_Event]:
    known, rows = column.real
    events = []
    for value in known[np.argsort(-rows, kind="stable")[:MOST_LEVELS]].tolist():
        seen = np.flatnonzero(values == value)
        if len(seen) < FEWEST_ROWS:
            continue
        first, last = int(seen[0]), int(seen[-1]) + 1
        share = len(seen) / (last - first)
        needed = max(OUTSTANDING * np.diff(seen).max(), 0.7 * penalty / share)
        if share >= SMALLEST_SHARE and last - first >= 0.005 * len(values):
            some = min(max(len(seen) // 10, FEWEST_ROWS), len(seen) - 1)
            ends = (
                (True, first, first, seen[some] - first),
                (False, last, len(values) - last, last - seen[-1 - some]),
            )
            events += [
                _Event(
                    value,
                    appears,
                    at,
                    share,
                    _is_clear(some / took / share, away / needed),
                )
                for appears, at, away, took in ends
                if away >= needed
            ]
    return events


def _is_clear(nearby: float, absence: float) -> bool:
    """`nearby` is its share next to the event against its usual share: low if it fades in or out.
    `absence` is how long it is away, against the least that counts.
    """
    return bool((nearby >= 0.45 and absence >= 4) or (nearby >= 0.75 and absence >= 1.5))


def _change(timeline: Timeline, column: Column, series: Subseries, group: list[_Event]) -> Change:
    new, old = ([event for event in group if event.appears is side] for side in (True, False))
    at = min(event.at for event in new) if new else max(event.at for event in old)
    # A level is new from the first time that holds it, and gone after the last.
    tick = np.searchsorted(series.ticks, at, side="right" if new else "left") - bool(new)
    start = int(series.places[series.ticks[np.clip(tick, 1, len(series.ticks) - 2)]])
    share = min(max(sum(event.share for event in side) for side in (new, old)), 1.0)
    shown = [event.value for event in new or old]
    return Change(
        column=column,
        kind="levels",
        start=timeline.snapped(start),
        size=float(cohens_h(0.0, share)),
        direction=bool(new) - bool(old),
        values=tuple(shown),
        gains=bool(new),
        slack=group[0].slack,
        doubtful=not any(event.clear for event in group),
        verb=_wording(column, new, old),
        figures=f"{phrasing.percent(round(share, 3))} of the rows {'after' if new else 'before'}",
        trace=Trace(
            phrasing.listed([column.show(value) for value in shown], 3, "or"),
            np.isin(column.values[timeline.rows], shown),
            "share",
        ),
    )


def _visit(
    timeline: Timeline, column: Column, series: Subseries, start: _Event, end: _Event
) -> Change:
    """A level that is soon gone again, as a tour group is, makes one slight change."""
    came, went = (_change(timeline, column, series, [event]) for event in (start, end))
    return replace(
        came,
        stop=went.start,
        verb=f"has the short-lived category “{column.show(start.value)}”",
        figures=came.figures.replace(" after", " during"),
        doubtful=True,
    )


def _wording(column: Column, new: list[_Event], old: list[_Event]) -> str:
    def level(event: _Event) -> Level:
        return column.show(event.value) if column.show.allows(event.value) else None, event.share

    return describe_levels(list(map(level, old)), list(map(level, new)), not column.ordered)


def describe_levels(old: list[Level], new: list[Level], renames: bool = True) -> str:
    """Levels that went and came, as in "has a renamed to b, and gains the category c"."""
    lost, gained = (
        {name: share for name, share in side if name is not None} for side in (old, new)
    )
    pairs = sorted(
        (abs(np.log(lost[a] / gained[b])) - _likeness(a, b), a, b)
        for a in list(lost)[:20]
        for b in list(gained)[:20]
    )
    renamed = []
    for distance, before, after in pairs:
        if renames and distance <= 0.4 and before in lost and after in gained:
            verb = "renamed to" if _likeness(before, after) >= ALIKE else "replaced by"
            renamed.append(f"“{before}” {verb} “{after}”")
            del lost[before], gained[after]
    parts = [f"has {phrasing.listed(renamed, 3)}"] if renamed else []
    for verb, side, names in (("gains", new, gained), ("loses", old, lost)):
        if names:
            noun = "category" if len(names) == 1 else "categories"
            parts.append(f"{verb} the {noun} {phrasing.listed([f'“{n}”' for n in names], 4)}")
        if count := sum(name is None for name, _ in side):
            withheld = phrasing.counted(count, "withheld category", "withheld categories")
            parts.append(f"{verb} {withheld}")
    return ", and ".join(parts)


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first.casefold()[:60], second.casefold()[:60]).ratio()
