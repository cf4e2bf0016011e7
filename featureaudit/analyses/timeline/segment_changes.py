"""Changes within single segments. The whole table's search is run on each segment's own past."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from featureaudit.analyses.segments import (
    FEWEST_PEERS,
    MOST_CHOSEN,
    Segment,
    Segmentation,
    segmentations_of,
)
from featureaudit.analyses.timeline import volume
from featureaudit.analyses.timeline.attribution import goes_beyond, sets_it_apart
from featureaudit.analyses.timeline.change import KINDS, STATES, Change, Trace
from featureaudit.analyses.timeline.incidents import is_news, rows_between
from featureaudit.analyses.timeline.search import (
    BASE_PENALTY,
    MOST_STEPS,
    TemporalDrift,
    drift_over_time,
    examine,
)
from featureaudit.analyses.timeline.segment_screening import Panel, measured
from featureaudit.analyses.timeline.states import (
    SHORTEST_WINDOW,
    SURPRISE,
    absences,
    beyond_bursts,
    outside,
    states_of,
)
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.clock import Clock
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.change_points import standing_out

MOST_COLUMNS, MOST_NAMED_COLUMNS = 100, 2_000  # Followed within the segments of one column.
MOST_RUNS, MOST_EXAMINED = 200, 20  # Pairs of a segment and a column. Runs cost little.
SCREEN_MARGIN = 0.5
STEP_PENALTY, VOLUME_PENALTY = 14.0, 10.0  # In deviance, within a segment's own past.
SMALLEST = 0.75  # In standard deviations. Segments always drift apart a little.
LARGE = 1.5  # Likewise, for a change in spread or one that passes.
FEW_OCCASIONS = 2
RESTING = 1 / 3  # Of the rows.
STARK = 2.5  # The size of a state that otherwise holds in a tenth of the rows.
STICKY = 0.9  # A column that repeats itself this often is an attribute, such as a list price.


@analysis
def segment_changes(scan: Scan) -> list[Change]:
    """At the whole timeline's places, each with its segment and its rows."""
    drift = drift_over_time(scan)
    found = [c for each in segmentations_of(scan) for c in _Search(drift, each).changes()]
    found = _told_once(drift, found)
    timeline, claims = drift.timeline, []
    for change in found:
        assert change.segment is not None
        bounds = np.r_[-np.inf, timeline.moments[1:], np.inf][[change.start, change.stop or -1]]
        count = partial(_rows_of, change.segment.value, timeline.periods.clock, *bounds)
        claims.append((count, [change.segment.of.column, timeline.time]))
    counts = scan.table.count_each(claims)
    return [replace(change, rows=int(n)) for change, n in zip(found, counts, strict=True)]


def _rows_of(
    value: float, clock: Clock, low: float, high: float, labels: np.ndarray, times: np.ndarray
) -> int:
    return rows_between(times[labels == value], clock, low, high)


def _followed(drift: TemporalDrift, segments: Segmentation) -> list[Column]:
    """In a wide table, those that say most about the target."""
    columns = [column for column in drift.columns if column is not segments.column]
    most = MOST_NAMED_COLUMNS if segments.named else MOST_COLUMNS
    if len(columns) > most:
        columns.sort(key=lambda column: -column.share_explained)
    return columns[:most]


@dataclass(frozen=True)
class _Past:
    """A segment's own timeline, and the places of the whole one that are in it."""

    segment: Segment
    whole: Timeline
    own: Timeline
    flags: np.ndarray

    def of_rows(self, change: Change) -> Change:
        trace = Trace("Share of the rows", self.flags, "share")
        return replace(change, segment=self.segment, trace=trace)

    def placed(self, change: Change) -> Change:
        """A change in its own timeline, moved to the whole one."""
        whole, own, trace = self.whole, self.own, change.trace
        start = change.start and int(np.searchsorted(whole.moments, own.moments[change.start]))
        spacing, stop = np.ptp(np.flatnonzero(self.flags)) / own.size, change.stop
        if stop is not None:
            stop = int(np.searchsorted(whole.moments, own.moments[stop - 1], side="right"))
            if change.stop == own.size and whole.size - stop < SURPRISE * spacing:
                stop = whole.size  # Its next row is not yet overdue.
        if trace:
            figures = np.full(whole.size, np.nan)
            figures[self.flags] = trace.figures
            trace = replace(trace, figures=figures)
        slack = round((change.slack + 1) * spacing)
        return replace(
            change, start=start, stop=stop, slack=slack, trace=trace, segment=self.segment
        )


class _Search:
    """Within the segments of one column."""

    def __init__(self, drift: TemporalDrift, segments: Segmentation) -> None:
        self.drift, self.timeline, self.segments = drift, drift.timeline, segments
        self.panel, self.columns = Panel(drift.timeline, segments), _followed(drift, segments)
        self.penalty = BASE_PENALTY + 2 * np.log((len(self.columns) + 1) * segments.size)
        self.surprise = SURPRISE + np.log(self.timeline.size)
        self.certain = segments.named or segments.panel
        self.pasts: dict[int, _Past | None] = {}

    def changes(self) -> list[Change]:
        states = [*self._states(), *self._absences()]
        found = [*states, *self._steps(states)]
        by_column = defaultdict(list)
        for change in found:
            if sets_it_apart(self.timeline, change, np.sqrt(self.penalty)):
                by_column[change.column, change.kind in STATES].append(change)
        found = [change for alike in by_column.values() for change in self._unless_usual(alike)]
        # The levels of just any column need not be steady populations. If several change, they
        # are not, and only what is plainly broken counts.
        stark = list(filter(self._is_stark, found))
        several = self._occasions([c for c in found if c not in stark]) > FEW_OCCASIONS
        return stark if several and not self.certain else found

    def _is_stark(self, change: Change) -> bool:
        assert change.segment is not None
        rows = np.count_nonzero(self.panel.codes[change.start : change.stop] == change.segment.code)
        state = change.kind in STATES and change.size >= STARK and rows >= SHORTEST_WINDOW
        return bool(state or change.unit)

    def _occasions(self, changes: list[Change]) -> int:
        """How many there are, if those of one segment or of one date count once."""
        kept: list[Change] = []
        for change in changes:
            if not any(k.segment == change.segment or k.meets(change, self.timeline) for k in kept):
                kept.append(change)
        return len(kept)

    def _best(
        self, scores: list[np.ndarray], least: float, most: int
    ) -> Iterator[tuple[int, _Past]]:
        """Of columns × segments, the highest that reach `least` and have a past to go by."""
        flat = np.ravel(scores)
        passing = np.flatnonzero(flat >= least)
        for place in passing[np.argsort(-flat[passing], kind="stable")[:most]].tolist():
            row, code = divmod(place, self.segments.size)
            if code not in self.pasts:
                own = self.timeline.part(flags := self.panel.codes == code)
                segment = Segment(self.segments, code)
                self.pasts[code] = _Past(segment, self.timeline, own, flags) if own else None
            if past := self.pasts[code]:
                yield row, past

    def _normal(self, column: Column, states: list[Change]) -> np.ndarray:
        """The places at which no known state holds."""
        normal = np.ones(self.timeline.size, bool)
        for change in states:
            if change.column is column and change.kind in STATES:
                part, segment = slice(change.start, change.stop), change.segment
                normal[part] &= self.panel.codes[part] != segment.code if segment else False
        return normal

    def _states(self) -> Iterator[Change]:
        known = self.drift.changes
        scores = [self.panel.run_scores(c, self._normal(c, known)) for c in self.columns]
        for row, past in self._best(scores, self.surprise, MOST_RUNS):
            states = states_of(past.own, self.columns[row])
            stark = [change.span for change in states if change.size >= STARK]
            for change in states:
                # Among many segments, some have a long burst of what comes in bursts.
                assert change.trace is not None
                flags = change.trace.figures & outside(past.own, stark)
                if beyond_bursts(flags, *change.span, self.surprise) and not self._rests(change):
                    yield past.placed(change)

    def _rests(self, change: Change) -> bool:
        """Whether it is stuck at a floor that is common in the table, as no rain is."""
        values, rows = change.column.real
        floor = change.column.ordered and len(values) > 2 and change.values == (values[0],)
        return bool(floor and rows[0] > RESTING * rows.sum())

    def _absences(self) -> Iterator[Change]:
        if (
            self.panel.order.size and self.panel.usual_life < 0.5
        ):  # Lots and batches are meant to end.
            return
        for _, past in self._best([self.panel.absence_scores()], self.surprise, MOST_RUNS):
            for change in absences(self.timeline, past.flags, self.surprise):
                if self.certain or beyond_bursts(~past.flags, *change.span, self.surprise):
                    yield past.of_rows(change)

    def _steps(self, states: list[Change]) -> Iterator[Change]:
        known = self.drift.changes + states
        columns = [column for column in self.columns if column.kind != "datetime"]
        scores = [self.panel.step_scores(c, self._normal(c, known)) for c in columns]
        scores.append(self.panel.volume_scores())
        scores[-1][[c.segment.code for c in states if c.segment and c.kind == "gap"]] = 0
        most = MOST_EXAMINED if self.certain else MOST_EXAMINED // MOST_CHOSEN
        for row, past in self._best(scores, np.sqrt(self.penalty) - SCREEN_MARGIN, most):
            if row < len(columns):
                yield from map(past.placed, self._shifts(past, columns[row]))
            else:
                penalty = self._own_penalty(VOLUME_PENALTY)
                yield from map(past.of_rows, volume.share_jumps(self.timeline, past.flags, penalty))

    def _own_penalty(self, among_peers: float) -> float:
        """To stand out among several others pays for the search through the segments."""
        return among_peers if self.segments.size > FEWEST_PEERS else self.penalty

    def _shifts(self, past: _Past, column: Column) -> Iterator[Change]:
        figures = measured(self.timeline, column)
        peers = self.panel.course_without(past.segment.code, figures)[past.flags]
        drift = TemporalDrift(past.own, [], np.array([]), self._own_penalty(STEP_PENALTY))
        examine(drift, column, peers)
        values = column.values[past.own.rows]
        sticky = column.distinct > 2 and np.mean(values[1:] == values[:-1]) > STICKY
        for change in drift.changes:
            slight = sticky or change.size < SMALLEST or change.kind in (*STATES, "shape")
            slight |= (change.kind == "spread" or bool(change.stop)) and change.size < LARGE
            slight |= change.stop is not None and change.stop - change.start < SHORTEST_WINDOW
            if change.unit or not (slight or (change.brief and not is_news(past.own, change))):
                yield change

    def _unless_usual(self, alike: list[Change]) -> list[Change]:
        """What befalls one segment after another is their nature, as it is for customers to leave.

        A column that is still empty or frozen is a fault however often that happens.
        """
        if self._occasions(alike) <= np.clip(self.segments.size // 2, 1, MOST_STEPS):
            return alike
        size = self.timeline.size
        if alike[0].kind in STATES:
            lengths = np.ptp([change.span for change in alike], axis=1)
            longest = [alike[place] for place in standing_out(lengths, 2.5)]
            return [
                c if c.stop == size or c in longest else replace(c, doubtful=True) for c in alike
            ]
        return [alike[p] for p in standing_out(np.array([c.size for c in alike]), 2.5, most=2)]


def _told_once(drift: TemporalDrift, found: list[Change]) -> list[Change]:
    """A fault in one store also shows, fainter, in its region. The plainest account is kept."""

    def plainness(change: Change) -> tuple[int, float]:
        assert change.segment is not None
        rows = np.count_nonzero(change.segment.of.codes == change.segment.code)
        return KINDS.index(change.kind), -(change.size**2) * rows

    def retells(change: Change, other: Change) -> bool:
        assert change.segment is not None
        if not change.meets(other, drift.timeline):
            return False
        if other.segment:
            return other.column is change.column and other.segment.of is not change.segment.of
        if change.column is drift.timeline.time:  # Rows under a new label have not gone.
            return other.column is change.segment.of.column and other.relabels
        # A change in all segments is seldom of one size in each.
        plain = change.kind in (*STATES, "unit")
        shared = other.column is change.column and not plain
        return shared and goes_beyond(drift.timeline, other, change.segment)

    kept: list[Change] = []
    for change in sorted(found, key=plainness):
        if not any(retells(change, other) for other in drift.changes + kept):
            kept.append(change)
    return kept
