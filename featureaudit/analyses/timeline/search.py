"""The search that the checks on time share. It runs once for a scan."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from featureaudit.analyses.timeline import volume
from featureaudit.analyses.timeline.calendar_parts import calendar_parts
from featureaudit.analyses.timeline.change import Change, Course, Movement
from featureaudit.analyses.timeline.conversions import in_first_unit, unit_changes
from featureaudit.analyses.timeline.levels import level_changes
from featureaudit.analyses.timeline.movements import movements_in
from featureaudit.analyses.timeline.screening import unrest
from featureaudit.analyses.timeline.shifts import changes_in, step_change
from featureaudit.analyses.timeline.states import empty_stretches, frozen_stretches
from featureaudit.analyses.timeline.timeline import Timeline, timeline_of
from featureaudit.analyses.timeline.watches import Watch, has_levels, missing_watch, watches
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.change_points import standing_out

MOST_EXAMINED = 120
SMALL_CELLS, SMALL_COLUMNS = 10_000, 30
SCREEN_MARGIN = 1.0
BASE_PENALTY = 12.0  # In deviance: what the best of all dates gains by chance once in a hundred.
MOST_STEPS = 4  # With more, moving in steps is the column's nature.
MOST_HINTS = 3
COMPANY = 3  # Columns
HINTED_PENALTY = 4.0  # At a given date there is no search to pay for: this is the 5% point.


@dataclass(frozen=True, eq=False)
class History:
    timeline: Timeline
    columns: list[Column]  # All that can drift.
    unrest: np.ndarray  # Their scores in the screen.
    penalty: float
    changes: list[Change] = field(default_factory=list)
    movements: list[Movement] = field(default_factory=list)

    @cached_property
    def moving(self) -> set[Column]:
        return {c.column for c in self.changes} | {m.column for m in self.movements}

    @property
    def restless(self) -> list[Column]:
        """The columns that pass the screen: the target, then the clearest."""
        # A step that is to pay the penalty has about its square root as a z-score.
        passing = np.flatnonzero(self.unrest >= np.sqrt(self.penalty) - SCREEN_MARGIN)
        columns = (
            self.columns[i] for i in passing[np.argsort(-self.unrest[passing], kind="stable")]
        )
        return sorted(columns, key=lambda column: column.role != "target")

    @property
    def unexamined(self) -> int:
        return max(len(self.restless) - MOST_EXAMINED, 0)


def history_of(scan: Scan) -> History:
    timeline = timeline_of(scan)
    return _search(scan, timeline)


def can_drift(column: Column) -> bool:
    measured = column.kind in ("numeric", "categorical", "boolean", "datetime")
    return measured and column.role != "group" and column.varies


def together(first: int, second: int, slack: int, timeline: Timeline) -> bool:
    """Whether two places are the same date, as far as can be told."""
    return abs(first - second) <= slack + timeline.size // 400


@analysis
def _search(scan: Scan, timeline: Timeline) -> History:
    columns = [c for c in scan.columns if c is not timeline.time and can_drift(c)]
    restated = calendar_parts(timeline, columns)
    columns = [column for column in columns if column.name not in restated]
    scores = unrest(columns)
    history = History(timeline, columns, scores, BASE_PENALTY + 2 * np.log(len(columns) or 1))
    # In a small table the screen would save nothing, and could only lose a faint change.
    small = len(columns) * timeline.size <= SMALL_CELLS and len(columns) <= SMALL_COLUMNS
    chosen = sorted(
        columns if small else history.restless[:MOST_EXAMINED], key=lambda c: c.position
    )
    leading = [watch for column in chosen for watch in _examine(history, column)]
    gaps = volume.gaps(timeline)
    history.changes.extend([*gaps, *volume.jumps(timeline, gaps, BASE_PENALTY + 1)])
    _follow_hints(history, leading)
    history.changes[:] = [_unless_in_company(history, change) for change in history.changes]
    return history


def _unless_in_company(history: History, change: Change) -> Change:
    """Where many columns step at once, one will step by a factor such as 2.2 by chance."""
    if not (change.unit and change.unit.units) or change.unit.offset:
        return change
    company = {
        other.column
        for other in history.changes
        if other.kind == "level"
        and together(other.start, change.start, other.slack, history.timeline)
    }
    if len(company) < COMPANY:
        return change
    verb = "steps up" if change.unit.factor > 1 else "steps down"
    return replace(change, kind="level", unit=None, verb=verb)


def _examine(history: History, column: Column) -> list[Watch]:
    """Adds what happened to the column, and returns the watch on its level."""
    timeline, penalty = history.timeline, history.penalty
    values = column.values[timeline.rows]
    absent, normal = np.isnan(values), np.ones(timeline.size, bool)
    changes = empty_stretches(timeline, column, values)
    if column.kind != "datetime":  # Another date moves with the time, but it may still go missing.
        changes += frozen_stretches(timeline, column, values)
    for change in changes:
        normal[change.start : change.stop] = False
    found: list[Watch] = []
    if column.kind != "datetime" and (series := timeline.series(normal & ~absent)):
        present = values[series.places]
        if not has_levels(column):
            changes += unit_changes(timeline, column, np.where(normal, values, np.nan), penalty)
        elif column.distinct > 2 or not column.ordered:
            dated, turnover = level_changes(timeline, column, series, present, penalty)
            changes += dated
            history.movements.extend(turnover)
            if turnover:  # Each level's share rises and falls with its short life.
                series = None
        if series and np.ptp(converted := in_first_unit(values, changes)[series.places]):
            found = watches(column, series, present, converted, penalty)
    main = [watch for watch in found if watch.kind in ("level", "shares")]
    holes = np.count_nonzero(absent & normal) / (np.count_nonzero(normal) or 1)
    if 0.005 < holes < 1 and (series := timeline.series(normal)):
        found.append(missing_watch(column, series, values[series.places], penalty))
    history.changes.extend(changes + _shifts(history, found, changes))
    movements = (movement for watch in main for movement in movements_in(timeline, watch))
    by_size = sorted(movements, key=lambda movement: movement.size)
    history.movements.extend({m.kind == "season": m for m in by_size}.values())
    return main[:1]


def _shifts(history: History, found: list[Watch], known: list[Change]) -> list[Change]:
    """One change for each date, although several signals may show it."""
    timeline = history.timeline
    candidates = [change for watch in found for change in changes_in(timeline, watch)]
    candidates.sort(key=lambda c: (c.brief, c.kind == "shape", -c.size))
    kept: list[Change] = []
    for change in candidates:
        rivals = (
            (end, change.slack + other.slack)
            for other in known + kept
            if _restates(change, other)
            for end in other.ends
        )
        if not any(together(e, end, slack, timeline) for end, slack in rivals for e in change.ends):
            kept.append(change)
    holes = [change for change in kept if change.kind == "missing"]
    others = [change for change in kept if change not in holes]
    return _unless_habitual(history, holes, "patchy") + _unless_habitual(history, others, "steps")


def _unless_habitual(history: History, kept: list[Change], course: Course) -> list[Change]:
    """Many steps in one column are a movement; only those that dwarf the rest keep their dates."""
    lasting = [change for change in kept if not change.brief]
    if sum(len(change.ends) for change in lasting) <= MOST_STEPS + 1:
        return kept
    sizes = np.array([change.size for change in lasting])
    largest = lasting[int(sizes.argmax())]
    assert largest.trace is not None
    history.movements.append(Movement(largest.column, course, largest.size, largest.trace))
    clear = [lasting[place] for place in standing_out(sizes, 2.5, most=2)]
    return [c if c in clear else replace(c, brief=True) for c in kept]


def _restates(change: Change, other: Change) -> bool:
    """Whether, on one date, the change would only say again what the other says."""
    if other.kind == "levels" and change.size > 1.5 * other.size:
        return False
    return (other.kind == "missing") == (change.kind == "missing") or other.kind == "empty"


def _follow_hints(history: History, leading: list[Watch]) -> None:
    """Looks again at the dates of clear changes, where a fainter step is no coincidence."""
    timeline = history.timeline
    clear = (c for c in history.changes if not (c.brief or c.doubtful) and c.stop is None)
    dates: list[Change] = []
    for change in sorted(clear, key=lambda change: (change.slack, -change.size)):
        if not any(together(change.start, d.start, change.slack, timeline) for d in dates):
            dates.append(change)
    penalty = HINTED_PENALTY + 2 * np.log(len(leading) or 1)
    for date in dates[:MOST_HINTS]:
        changed = {
            change.column
            for change in history.changes
            if any(
                together(end, date.start, change.slack + date.slack, timeline)
                for end in change.ends
            )
        }
        for watch in leading:
            if watch.column not in changed and (cut := watch.signal.cut_near(date.start, penalty)):
                history.changes.append(step_change(timeline, watch, cut))
