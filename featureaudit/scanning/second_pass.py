"""Pass 2: bin every column once, and count it against the target and the periods."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from featureaudit.measures.counts import crosstab
from featureaudit.reading.table import key
from featureaudit.scanning.encoding import without
from featureaudit.scanning.first_pass import Placed
from featureaudit.scanning.moments import Moments
from featureaudit.scanning.periods import Periods
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.row_hashes import hash_rows
from featureaudit.scanning.sampling import lots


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
        period = None
        if self.time is not None and self.periods:
            period = self.periods(self.plans[self.time].values(frame[key(self.time)]))
        columns = [
            self._count(plan, column, target, classes, period)
            for plan, column in zip(self.plans, frame, strict=True)
        ]
        extra = np.array([], np.int64)
        if self.class_rates is not None:
            drawn = lots(np.arange(start, start + frame.height))
            extra = np.flatnonzero((drawn >= self.rate) & (drawn < self.class_rates[target]))
        hashes = hash_rows(frame, self.compared, self.target, self.hash_share)
        return PartitionCounts(columns, hashes, frame[extra], start + extra)

    def _count(
        self, plan: ColumnPlan, column: pl.Series, target: np.ndarray, classes: int,
        period: np.ndarray | None,
    ) -> ColumnCounts:  # fmt: skip
        raw = plan.encoder(column)
        values = without(raw, plan.placeholders)
        codes = plan.binning(values)
        by_period = None
        if period is not None and self.periods:
            by_period = crosstab(plan.coarse(codes), period, (plan.coarse_size, self.periods.size))
        return ColumnCounts(
            crosstab(codes, target, (plan.binning.size, classes)),
            by_period,
            np.array([np.count_nonzero(raw == value) for value in plan.placeholders], np.int64),
            Moments.of(values, plan.centre, plan.unit) if plan.encoder.labels is None else None,
        )
