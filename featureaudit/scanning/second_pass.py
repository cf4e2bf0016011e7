"""Pass 2: bin every column once, and count it against the target and the periods."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from featureaudit.reading.table import key
from featureaudit.scanning.encoding import without
from featureaudit.scanning.first_pass import Placed, take
from featureaudit.scanning.moments import Moments
from featureaudit.scanning.periods import Periods
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.row_hashes import hash_rows
from featureaudit.scanning.sampling import lots
from featureaudit.stats.counts import crosstab


@dataclass(frozen=True)
class ColumnCounts:
    by_target: np.ndarray  # Bins × the target's bins; the last of each is "missing".
    by_period: np.ndarray | None  # Coarse bins × periods; the last of each is "missing".
    placeholder_rows: np.ndarray
    moments: Moments | None

    def merge(self, other: "ColumnCounts") -> "ColumnCounts":
        return ColumnCounts(
            self.by_target + other.by_target,
            None if self.by_period is None else self.by_period + other.by_period,
            self.placeholder_rows + other.placeholder_rows,
            self.moments.merge(other.moments) if self.moments and other.moments else None,
        )


@dataclass(frozen=True)
class PartitionCounts:
    columns: list[ColumnCounts]
    row_hashes: pl.DataFrame
    extra: pl.DataFrame  # Rows of rare classes, to add to the sample.
    extra_positions: np.ndarray


@dataclass(frozen=True)
class _Axes:
    """Each row's target bin and period, which every column is counted against."""

    target: np.ndarray
    classes: int
    period: np.ndarray
    periods: int

    @cached_property
    def _both(self) -> np.ndarray:
        return self.period * self.classes + self.target

    def tables(self, plan: ColumnPlan, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size, pairs = plan.binning.size, self.periods * self.classes
        if size == plan.coarse_size and size * pairs < len(codes):  # One count then serves both.
            cube = crosstab(codes, self._both, (size, pairs)).reshape(size, self.periods, -1)
            return cube.sum(axis=1), cube.sum(axis=2)
        by_period = crosstab(plan.coarse(codes), self.period, (plan.coarse_size, self.periods))
        return crosstab(codes, self.target, (size, self.classes)), by_period


@dataclass(frozen=True)
class Counter:
    """Counts one partition, knowing nothing of the others."""

    plans: list[ColumnPlan]
    target: int | None
    time: int | None
    periods: Periods | None
    rate: float
    class_rates: np.ndarray | None
    compared: list[int]  # The columns that make two rows equal.
    hash_share: float

    def __call__(self, part: Placed) -> PartitionCounts:
        start, partition = part
        frame = partition.load()
        target, classes = np.zeros(frame.height, np.uint8), 1
        if self.target is not None:
            plan = self.plans[self.target]
            target, classes = plan.binning(plan.values(frame[key(self.target)])), plan.binning.size
        period, periods = np.zeros(frame.height, np.intp), 1
        if self.time is not None and self.periods:
            period = self.periods(self.plans[self.time].values(frame[key(self.time)]))
            periods = self.periods.size
        axes = _Axes(target, classes, period, periods)
        columns = [
            self._count(plan, column, axes) for plan, column in zip(self.plans, frame, strict=True)
        ]
        extra = np.array([], np.int64)
        if self.class_rates is not None:
            drawn = lots(np.arange(start, start + frame.height))
            extra = np.flatnonzero((drawn >= self.rate) & (drawn < self.class_rates[target]))
        hashes = hash_rows(frame, self.compared, self.target, self.hash_share)
        return PartitionCounts(columns, hashes, take(frame, extra), start + extra)

    def _count(self, plan: ColumnPlan, column: pl.Series, axes: _Axes) -> ColumnCounts:
        raw = plan.encoder(column)
        values = without(raw, plan.placeholders)
        by_target, by_period = axes.tables(plan, plan.binning(values))
        return ColumnCounts(
            by_target,
            by_period if self.periods else None,
            np.array([np.count_nonzero(raw == value) for value in plan.placeholders], np.int64),
            Moments.of(values, plan.centre, plan.unit) if plan.encoder.labels is None else None,
        )
