"""The search that the checks on time share. It runs once for a scan."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from featureaudit.analyses.timeline import volume
from featureaudit.analyses.timeline.calendar_parts import calendar_parts
from featureaudit.analyses.timeline.categories import level_changes
from featureaudit.analyses.timeline.change import Change, Movement, MovementKind
from featureaudit.analyses.timeline.column_signals import (
    ColumnSignal,
    has_levels,
    missing_signal,
    signals_of,
)
from featureaudit.analyses.timeline.conversions import in_first_unit, unit_changes
from featureaudit.analyses.timeline.movements import movements_in
from featureaudit.analyses.timeline.screening import drift_scores
from featureaudit.analyses.timeline.shifts import changes_in, step_change
from featureaudit.analyses.timeline.states import states_of
from featureaudit.analyses.timeline.timeline import Timeline, timeline_of
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.change_points import standing_out

MOST_EXAMINED = 120
SMALL_CELLS, SMALL_COLUMNS = 10_000, 30
SCREEN_MARGIN = 1.0
BASE_PENALTY = 12.0  # In deviance: what the best of all dates gains by chance once in a hundred.
MOST_STEPS = 4  # With more, moving in steps is the column's nature.
MOST_RETESTED_DATES = 3
RETEST_PENALTY = 4.0  # At a given date there is no search to pay for: this is the 5% point.


@dataclass(frozen=True, eq=False)
class TemporalDrift:
    timeline: Timeline
    columns: list[Column]  # All that can drift.
    scores: np.ndarray  # Their drift scores.
    penalty: float
    changes: list[Change] = field(default_factory=list)
    movements: list[Movement] = field(default_factory=list)

    @cached_property
    def moving(self) -> set[Column]:
        return {c.column for c in self.changes} | {m.column for m in self.movements}

    @property
    def screened(self) -> list[Column]:
        """The columns that pass the screen: the target, then the clearest."""
        # A step that is to pay the penalty has about its square root as a z-score.
        passing = np.flatnonzero(self.scores >= np.sqrt(self.penalty) - SCREEN_MARGIN)
        columns = (
            self.columns[i] for i in passing[np.argsort(-self.scores[passing], kind="stable")]
        )
        return sorted(columns, key=lambda column: column.role != "target")

    @property
    def unexamined(self) -> int:
        return max(len(self.screened) - MOST_EXAMINED, 0)


@analysis
def drift_over_time(scan: Scan) -> TemporalDrift:
    timeline = timeline_of(scan)
    columns = [c for c in scan.columns if c is not timeline.time and _can_drift(c)]
    restated = calendar_parts(timeline, columns)
    columns = [column for column in columns if column not in restated]
    penalty = BASE_PENALTY + 2 * np.log(len(columns) or 1)
    drift = TemporalDrift(timeline, columns, drift_scores(columns), penalty)
    # In a small table the screen would save nothing, and could only lose a faint change.
    small = len(columns) * timeline.size <= SMALL_CELLS and len(columns) <= SMALL_COLUMNS
    chosen = sorted(columns if small else drift.screened[:MOST_EXAMINED], key=lambda c: c.position)
    leading = [tracked for column in chosen for tracked in examine(drift, column)]
    gaps = volume.gaps(timeline)
    drift.changes.extend([*gaps, *volume.jumps(timeline, gaps, BASE_PENALTY + 1)])
    _retest_at_known_dates(drift, leading)
    return drift


def _can_drift(column: Column) -> bool:
    measured = column.kind in ("numeric", "categorical", "boolean", "datetime")
    return measured and column.role != "group" and column.varies and not column.like_a_key


def examine(
    drift: TemporalDrift, column: Column, peers: np.ndarray | None = None
) -> list[ColumnSignal]:
    """Adds what happened to the column, and returns the signal of its level."""
    timeline, penalty = drift.timeline, drift.penalty
    values = column.values[timeline.rows]
    absent, normal = np.isnan(values), np.ones(timeline.size, bool)
    changes = states_of(timeline, column)
    for change in changes:
        normal[change.start : change.stop] = False
    found: list[ColumnSignal] = []
    if column.kind != "datetime" and (series := timeline.series(normal & ~absent)):
        present = values[series.places]
        if not has_levels(column):
            changes += unit_changes(timeline, column, np.where(normal, values, np.nan), penalty)
        elif column.distinct > 2 or not column.ordered:
            dated, turnover = level_changes(timeline, column, series, present, penalty)
            changes += dated
            drift.movements.extend(turnover)
            if turnover:  # Each level's share rises and falls with its short life.
                series = None
        if series and np.ptp(converted := in_first_unit(values, changes)[series.places]):
            found = signals_of(column, series, present, converted, penalty, peers)
    main = [tracked for tracked in found if tracked.kind in ("level", "shares")]
    holes = np.count_nonzero(absent & normal) / (np.count_nonzero(normal) or 1)
    if 0.005 < holes < 1 and (series := timeline.series(normal)):
        found.append(missing_signal(column, series, values[series.places], penalty))
    drift.changes.extend(changes + _shifts(drift, found, changes))
    movements = (movement for tracked in main for movement in movements_in(timeline, tracked))
    by_size = sorted(movements, key=lambda movement: movement.size)
    drift.movements.extend({m.kind == "season": m for m in by_size}.values())
    return main[:1]


def _shifts(drift: TemporalDrift, found: list[ColumnSignal], known: list[Change]) -> list[Change]:
    """One change for each date, although several signals may show it."""
    timeline = drift.timeline
    candidates = [change for tracked in found for change in changes_in(timeline, tracked)]
    candidates.sort(key=lambda c: (c.brief, c.kind == "shape", -c.size))
    kept: list[Change] = []
    for change in candidates:
        if not any(_restates(change, o) and change.meets(o, timeline) for o in known + kept):
            kept.append(change)
    holes = [change for change in kept if change.kind == "missing"]
    others = [change for change in kept if change not in holes]
    return _unless_frequent(drift, holes, "patchy") + _unless_frequent(drift, others, "steps")


def _unless_frequent(
    drift: TemporalDrift, kept: list[Change], course: MovementKind
) -> list[Change]:
    """Many steps in one column are a movement; only those that dwarf the rest keep their dates."""
    lasting = [change for change in kept if not change.brief]
    if sum(len(change.ends) for change in lasting) <= MOST_STEPS + 1:
        return kept
    sizes = np.array([change.size for change in lasting])
    largest = lasting[int(sizes.argmax())]
    assert largest.trace is not None
    drift.movements.append(Movement(largest.column, course, largest.size, largest.trace))
    clear = [lasting[place] for place in standing_out(sizes, 2.5, most=2)]
    return [c if c in clear else replace(c, brief=True) for c in kept]


def _restates(change: Change, other: Change) -> bool:
    """Whether, on one date, the change would only say again what the other says."""
    if other.kind == "levels" and change.size > 1.5 * other.size:
        return False
    return (other.kind == "missing") == (change.kind == "missing") or other.kind == "empty"


def _retest_at_known_dates(drift: TemporalDrift, leading: list[ColumnSignal]) -> None:
    """Looks again at the dates of clear changes, where a fainter step is no coincidence."""
    timeline = drift.timeline
    clear = (c for c in drift.changes if not (c.brief or c.doubtful) and c.stop is None)
    dates: list[Change] = []
    for change in sorted(clear, key=lambda change: (change.slack, -change.size)):
        if not any(timeline.same_date(change.start, d.start, change.slack) for d in dates):
            dates.append(change)
    penalty = RETEST_PENALTY + 2 * np.log(len(leading) or 1)
    for date in dates[:MOST_RETESTED_DATES]:
        changed = {change.column for change in drift.changes if change.meets(date, timeline)}
        for tracked in leading:
            if tracked.column not in changed and (
                cut := tracked.signal.cut_near(date.start, penalty)
            ):
                drift.changes.append(step_change(timeline, tracked, cut))
