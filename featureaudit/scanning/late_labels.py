"""Finds the newest rows, whose target has not arrived yet, and makes it unknown there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from featureaudit.config.durations import seconds_in
from featureaudit.config.settings import Settings
from featureaudit.errors import InputError
from featureaudit.reading.table import Partition, Table, key
from featureaudit.scanning.clock import Clock
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.outline import DAY, Outline
from featureaudit.scanning.periods import Periods, plan_periods

# The labels that a stretch must lack. A default is also a real value, so it needs more.
LACKING, LACKING_IF_DEFAULT = 10, 15
NEARLY_NONE, FEWER = 0.2, 0.85  # Of the usual rate of labels.
OUTSTANDING = 3  # Times the longest earlier run without one, as in a dry season.
# A target that ended longer ago than both has stopped, and is not late.
LONGEST_SHARE, LONGEST = 1 / 3, 100 * DAY
GRACE = DAY


@dataclass(frozen=True)
class LateLabels:
    """Moments are in seconds since 1970."""

    start: float  # From here on, the target counts as unknown.
    end: float  # The newest row.
    stated: float | None = None  # The delay that the user gave.
    overdue: float | None = None  # From here on labels are lacking, if that is too long ago.
    at_default: bool = False  # Those rows hold a default, and are not empty.
    masked: bool = False  # Some of them hold a value, which the table now hides.


def without_late_labels(
    table: Table, target: Outline | None, time: Outline | None, settings: Settings
) -> tuple[Table, LateLabels | None]:
    stated = seconds_in(settings.label_delay, "--label-delay") if settings.label_delay else None
    if time and time.role != "time" and stated is None and not (target and target.missing):
        return table, None
    dated = target and time and time.ordered and np.isfinite(time.levels).any()
    periods = plan_periods(time, ()) if dated and time else None
    if not (target and time and periods and periods.clock.calendar):
        if stated is not None:
            raise InputError("--label-delay needs a --target, and a --time that holds dates.")
        return table, None
    late = _late_labels(target, time, periods, stated)
    if late and late.masked:
        mask = target.position, time.position, periods.clock, late.start
        table = replace(table, partitions=tuple(_Masked(p, *mask) for p in table.partitions))
    return table, late


def _late_labels(
    target: Outline, time: Outline, periods: Periods, stated: float | None
) -> LateLabels | None:
    (first, end), moments = periods.span, periods.clock(time.raw)
    if target.distinct < 2 and end - first <= (LONGEST if stated is None else stated + GRACE):
        return LateLabels(first, end, stated, at_default=bool(target.distinct))
    rows = np.flatnonzero((moments >= first) & (moments <= end))
    rows = rows[np.argsort(moments[rows])]
    moments, values = moments[rows], target.raw[rows]
    if not len(rows):
        return None
    known, at_default = ~np.isnan(values), False
    found = _unlabelled(moments, known, LACKING, NEARLY_NONE)
    # An inferred time may follow from the outcome, and then this would hide a leak.
    if not found and time.role == "time" and _ends_at_a_default(target, values):
        found = _unlabelled(moments, known & (values != values[-1]), LACKING_IF_DEFAULT, 0)
        at_default = bool(found)
    start, overdue = found[0] if found else np.inf, None
    if stated is not None:
        overdue = found[1] if found and end - found[1] >= stated + GRACE else None
        start = min(start, np.nextafter(end - stated, np.inf))
    elif end - start > max(LONGEST_SHARE * (end - first), LONGEST):
        return None
    masked = bool(known[moments >= start].any())
    return LateLabels(start, end, stated, overdue, at_default, masked) if start <= end else None


def _ends_at_a_default(target: Outline, values: np.ndarray) -> bool:
    """Whether the last value is 0 or -1, the commonest of the older rows, or a label of its own."""
    older = values[: len(values) // 4]
    levels, rows = np.unique(older[~np.isnan(older)], return_counts=True)
    if np.isnan(last := values[-1]) or not len(levels):
        return False
    return last == levels[rows.argmax()] or (
        last in (0, -1) if target.ordered else last not in levels
    )


def _unlabelled(
    moments: np.ndarray, labelled: np.ndarray, lacking: int, nearly_none: float
) -> tuple[float, float] | None:
    """The moments from which labels grow scarce, and from which they are surely lacking."""
    size = len(labelled)
    ticks = np.flatnonzero(np.diff(moments, prepend=-np.inf))
    after = np.cumsum(labelled[::-1])[::-1][ticks]

    def cut(rate: float) -> int:
        """The tick from which the labels fall furthest short of this rate."""
        return int(np.argmax(rate * (size - ticks) - after))

    none = cut(1 / size / 2)  # After the last label.
    older = labelled[: (ticks[none] if not after[none] else size) // 2]
    if not (usual := older.mean() if len(older) else 0):
        return None
    bare = cut(nearly_none * usual) if nearly_none else none
    rows = size - ticks[bare]
    runs = np.diff(np.flatnonzero(np.concatenate([[True], older, [True]]))) - 1
    if after[bare] > nearly_none * usual * rows or usual * rows < lacking:
        return None
    if rows < OUTSTANDING * np.sort(runs)[-1]:
        return None
    scarce = min(cut(FEWER * usual), bare)
    expected, seen = usual * (ticks[bare] - ticks[scarce]), after[scarce] - after[bare]
    if expected - seen < 4 * np.sqrt(expected * (1 - usual)) + 1:
        scarce = bare
    elif not nearly_none and seen < expected / 4:
        return None  # Labels that trickle in thin out gradually. This rate has fallen at a stroke.
    sure = min(int(ticks[bare] + lacking / usual), size - 1)
    # Rows between two of the sample go with the later.
    return float(np.nextafter(moments[max(ticks[scarce] - 1, 0)], np.inf)), float(moments[sure])


@dataclass(frozen=True)
class _Masked:
    """A partition whose target is missing from a moment on."""

    partition: Partition
    target: int
    time: int
    clock: Clock
    start: float

    @property
    def rows(self) -> int:
        return self.partition.rows

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        frame = self.partition.load(positions)
        if key(self.target) not in frame.columns:
            return frame
        times = frame if key(self.time) in frame.columns else self.partition.load([self.time])
        known = pl.Series(~(self.clock(Encoder()(times[key(self.time)])) >= self.start))
        return frame.with_columns(pl.when(known).then(pl.col(key(self.target))))
