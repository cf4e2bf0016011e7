"""The columns that divide a table into segments, such as its places or its products."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit import result
from featureaudit.analyses.timeline.calendar_parts import calendar_parts
from featureaudit.analyses.timeline.timeline import Timeline, timeline_of
from featureaudit.errors import NotRun
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import HIDDEN
from featureaudit.scanning.scan import Scan
from featureaudit.stats.group_means import explained_by

FEWEST_ROWS = 30  # Of a segment, in the sample.
MOST_SEGMENTS = 1_000
FEWEST_PEERS = 4  # With fewer, one faulty segment would move their median.
MOST_CHOSEN, MOST_CONSIDERED = 3, 20
COVERED = 0.8  # The share of the rows that a chosen column's segments must hold.
PANEL = 0.9  # The evenness of a column that indexes a panel. Whole numbers must reach it.
PROBE_ROWS, PROBE_COLUMNS = 2_000, 8


@dataclass(frozen=True, eq=False)
class Segmentation:
    column: Column
    named: bool  # By the user, with `--segment` or `--group`.
    panel: bool = False  # It tells apart the rows of one time.

    @cached_property
    def values(self) -> np.ndarray:
        """Those with enough rows, the commonest first."""
        own = self.column.values
        values, rows = np.unique(own[~np.isnan(own)], return_counts=True)
        order = np.argsort(-rows, kind="stable")[:MOST_SEGMENTS]
        return values[order[rows[order] >= FEWEST_ROWS]]

    @property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def codes(self) -> np.ndarray:
        """The segment of each row of the sample; `size` for a row that is in none."""
        return self.codes_in(self.column)

    def codes_in(self, column: Column) -> np.ndarray:
        """The same for any sample of the column."""
        order, own = np.argsort(self.values), column.values
        codes = order.take(np.searchsorted(self.values[order], own), mode="clip")
        return np.where(self.values[codes] == own, codes, self.size)


@dataclass(frozen=True)
class Segment:
    of: Segmentation
    code: int

    @property
    def value(self) -> float:
        return float(self.of.values[self.code])

    @property
    def shown(self) -> result.Segment:
        column = self.of.column
        label = column.show(self.value)
        if label == HIDDEN or not (column.ordered or self.value < len(column.labels)):
            label = f"(segment {self.code + 1})"  # The gate spells all such values alike.
        return result.Segment(column=column.name, value=label)

    @property
    def name(self) -> str:
        return f"{self.shown.column} {self.shown.value}"

    @property
    def note(self) -> tuple[str, ...]:
        column = self.of.column
        if column.show.redacted or column.show.allows(self.value):
            return ()
        return (f"Labels of {column.name} are withheld; --show {column.name} prints them.",)

    @property
    def key(self) -> str:
        """For a finding's id. A redacted audit keeps no digest, so it goes by the number."""
        column = self.of.column
        label = str(column.cells[int(np.argmax(self.of.codes == self.code))])
        return f"{column.name} {[*column.show.digests([label]), self.shown.value][0]}"


def scatter(departures: np.ndarray) -> float:
    """The robust standard deviation of segments' figures about zero; 0 if they are too few."""
    return float(np.median(np.abs(departures))) / 0.674 if len(departures) >= FEWEST_PEERS else 0.0


@analysis
def segmentations_of(scan: Scan) -> list[Segmentation]:
    """`--segment`; or else the group and, in a table over time, the columns that suit best."""
    named = scan.segment or scan.group
    found = [each for each in [named and Segmentation(named, True)] if each and each.size > 1]
    if not scan.segment:
        with suppress(NotRun):
            found += _suitable(scan, timeline_of(scan))[: MOST_CHOSEN - len(found)]
    return found


def _suitable(scan: Scan, timeline: Timeline) -> list[Segmentation]:
    """The one that indexes a panel; or else first those whose segments differ most."""
    panel = len(timeline.ticks) < timeline.size / 2
    few = [
        column
        for column in scan.usable
        if 1 < column.distinct <= timeline.size / FEWEST_ROWS
        and column is not timeline.time
        and (column.kind == "categorical" or (panel and column.kind == "numeric" and column.whole))
    ]
    few = sorted(few, key=lambda column: column.kind == "numeric")[:MOST_CONSIDERED]
    numbers = [c for c in scan.usable if c.kind == "numeric"][:PROBE_COLUMNS]
    merits = {}
    for column in few:
        evenness = _evenness(timeline, column) if panel else 0.0
        if column.kind == "numeric" and evenness < PANEL:
            continue
        each = Segmentation(column, False, evenness >= PANEL)
        if each.size > 1 and np.mean(each.codes < each.size) >= COVERED:
            merits[each] = evenness + _distinctness(each, numbers)
    restated = calendar_parts(timeline, [each.column for each in merits])
    best = sorted((e for e in merits if e.column not in restated), key=lambda e: -merits[e])
    return [each for each in best if each.panel][:1] or best


def _evenness(timeline: Timeline, column: Column) -> float:
    """1 if no value repeats within one time, and 0 if values repeat as often as chance has it."""
    moments = timeline.moments[-PROBE_ROWS:]
    values = np.nan_to_num(column.values[timeline.rows[-PROBE_ROWS:]])

    def pairs(keys: np.ndarray) -> float:
        rows = np.unique(keys, return_counts=True)[1]
        return float(rows @ (rows - 1))

    expected = pairs(moments) * pairs(values) / len(values) ** 2
    return max(1 - pairs(moments + 1j * values) / expected, 0.0) if expected else 0.0


def _distinctness(each: Segmentation, numbers: Sequence[Column]) -> float:
    """The median share of a column's variance that lies between the segments."""
    codes = each.codes[:PROBE_ROWS]
    shares = [explained_by(codes, c.codes[:PROBE_ROWS].astype(float), None) for c in numbers]
    return float(np.median(shares or [0.0]))
