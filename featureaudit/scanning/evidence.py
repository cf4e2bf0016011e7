"""What the checks and the ranking work from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from typing import Any, Literal, TypeVar

import numpy as np
import polars as pl

from featureaudit.config.settings import Settings
from featureaudit.errors import NotRun
from featureaudit.execution.workers import Workers
from featureaudit.reading.table import Partition, Table, key
from featureaudit.result import ColumnProfile, Finding, Task
from featureaudit.scanning.column import Column
from featureaudit.scanning.first_pass import Placed, placed
from featureaudit.scanning.periods import Periods
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.sampling import ROWS_PER_CLASS

ReferenceRole = Literal["reference", "previous run", "baseline"]
Plans = list[tuple[int, ColumnPlan]]
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Reference:
    """Other data to compare with: a table, or only the profiles that an earlier audit kept."""

    name: str
    role: ReferenceRole
    rows: int
    profiles: tuple[ColumnProfile, ...]
    evidence: "Evidence | None" = None  # Its columns have encoders and bins of their own.


@dataclass(frozen=True, eq=False)
class Evidence:
    """Counts of every row, and a sample.

    The sample's rows stand in random order: first the uniform draw, then any extra rows of rare
    classes. Index a column's `values` or `codes` with `uniform()` or `labelled()`.
    """

    table: Table
    settings: Settings
    workers: Workers
    columns: tuple[Column, ...]
    target: Column | None
    task: Task | None
    time: Column | None  # Given or, if its role is still "feature", inferred.
    periods: Periods | None
    group: Column | None
    positions: np.ndarray  # Where each row of the sample stands in the table.
    drawn: int  # The rows of the uniform draw.
    row_hashes: pl.DataFrame  # See `row_hashes.py`; identifiers are left out of `features`.
    hash_share: float
    references: tuple[Reference, ...] = ()
    findings: tuple[Finding, ...] = ()  # Of the checks that have run so far.
    memo: dict[Any, Any] = field(default_factory=dict)  # Work that checks share; copies share it.

    @property
    def rows(self) -> int:
        return self.columns[0].rows

    @property
    def complete(self) -> bool:
        """Whether the sample is the whole table."""
        return self.drawn == self.rows

    @cached_property
    def features(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role == "feature")

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def classifies(self) -> bool:
        """Whether the target's `codes` are classes."""
        return self.task in ("binary", "multiclass")

    def need_target(self) -> Column:
        if self.target is None:
            raise NotRun("No target was given.")
        return self.target

    def uniform(self, most: int | None = None) -> slice:
        """A simple random sample of the table."""
        return slice(min(most or self.drawn, self.drawn))

    def labelled(self, most: int | None = None) -> np.ndarray:
        """About `most` sample rows with a known target; rare classes get more than their share."""
        target = self.need_target()
        known = np.flatnonzero(~np.isnan(target.values))
        if most is None or len(known) <= most:
            return known
        if not self.classifies:
            return known[:most]
        codes = target.codes[known]
        order = np.argsort(codes, kind="stable")
        place_in_class = np.empty(len(known), int)
        place_in_class[order] = np.arange(len(known)) - np.searchsorted(codes[order], codes[order])
        each = min(ROWS_PER_CLASS, most // (2 * (target.size - 1)))
        return known[(np.arange(len(known)) < most) | (place_in_class < each)]

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Weights, with a mean of 1, that give `labelled` rows the table's class shares."""
        if not self.classifies:
            return np.ones(len(rows))
        target = self.need_target()
        codes = target.codes[rows]
        weights = target.bin_rows[codes] / np.bincount(codes)[codes]
        return weights / weights.mean()

    def count(
        self, columns: Sequence[Column], claim: Callable[..., Any], *, raw: bool = False
    ) -> np.ndarray:
        """Confirm a claim on every row: the sum over the partitions of `claim(*arrays)`.

        The arrays are like the columns' `values`, or like their `raw`. This reads those columns
        again unless the sample is complete, so screen on the sample first and batch the claims.
        """
        if self.complete:
            return np.asarray(claim(*(c.raw if raw else c.values for c in columns)))
        plans = [(column.position, column.plan) for column in columns]
        work = partial(_count_partition, plans=plans, claim=claim, raw=raw)
        return reduce(np.add, self.workers.map(work, self.table.partitions))

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(self, *arguments)`, done when first asked for and shared by all later checks."""
        if (job := (work, *arguments)) not in self.memo:
            try:
                self.memo[job] = work(self, *arguments)
            except NotRun:
                raise
            except Exception as error:
                self.memo[job] = error  # The first check to ask reports the failure.
                raise
        if isinstance(self.memo[job], Exception):
            raise NotRun("Work that it shares with an earlier check failed.") from self.memo[job]
        return self.memo[job]

    def gather(
        self, columns: Sequence[Column], wanted: Callable[..., np.ndarray], most: int | None = None
    ) -> np.ndarray:
        """Positions, then the columns' values, of the rows where `wanted(positions, *arrays)`.

        For the rare check that needs neighbouring rows, which a sample does not hold.
        """
        if self.complete:
            block = np.array([self.positions, *(column.values for column in columns)])
            return block[:, wanted(*block)]
        plans = [(column.position, column.plan) for column in columns]
        work = partial(_gather_partition, plans=plans, wanted=wanted)
        blocks: list[np.ndarray] = []
        for block in self.workers.map(work, placed(self.table)):
            blocks.append(block)
            if most and sum(kept.shape[1] for kept in blocks) >= most:
                break
        return np.hstack(blocks)

    def after(self, findings: Sequence[Finding]) -> "Evidence":
        return replace(self, findings=(*self.findings, *findings)) if findings else self

    @cached_property
    def leaks(self) -> frozenset[str]:
        """The columns accused of leakage so far, unless the user has accepted the finding."""
        return frozenset(name for finding in self.findings for name in finding.leaks)

    @cached_property
    def dropped(self) -> dict[str, Finding]:
        """The columns set aside so far, each with the first finding that did so."""
        found: dict[str, Finding] = {}
        for finding in self.findings:
            for proposal in () if finding.accepted else finding.proposals:
                leaks = finding.family == "leakage" and finding.severity != "low"
                if leaks or proposal.action == "drop":
                    found.setdefault(proposal.column, finding)
        return found

    @cached_property
    def usable(self) -> tuple[Column, ...]:
        """The features that a model may be given."""
        return tuple(
            column
            for column in self.features
            if column.name not in self.dropped
            and column.varies
            and column.kind not in ("text", "nested")
        )


def _arrays(partition: Partition, plans: Plans, raw: bool = False) -> list[np.ndarray]:
    frame = partition.load(sorted({position for position, _ in plans}))
    if raw:
        return [plan.encoder(frame[key(position)]) for position, plan in plans]
    arrays = (plan.values(frame[key(position)]) for position, plan in plans)
    return [np.where(np.isinf(values), np.nan, values) for values in arrays]


def _count_partition(
    partition: Partition, plans: Plans, claim: Callable[..., Any], raw: bool
) -> np.ndarray:
    return np.asarray(claim(*_arrays(partition, plans, raw)))


def _gather_partition(part: Placed, plans: Plans, wanted: Callable[..., np.ndarray]) -> np.ndarray:
    start, partition = part
    block = np.array([np.arange(start, start + partition.rows), *_arrays(partition, plans)])
    return block[:, wanted(*block)]
