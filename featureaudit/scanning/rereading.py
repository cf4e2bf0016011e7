"""Further passes over a few columns, to confirm on every row what the sample suggests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np
import polars as pl

from featureaudit.execution.workers import Workers
from featureaudit.reading.table import Table, key
from featureaudit.scanning.column import Column
from featureaudit.scanning.first_pass import Placed, placed
from featureaudit.scanning.plan import ColumnPlan

Part = TypeVar("Part")
# A function of arrays like the columns' `values`, whose counts add up over the partitions.
Claim = tuple[Callable[..., Any], Sequence[Column]]


@dataclass(frozen=True, eq=False)
class Rereader:
    """Each call is one pass, so screen on the sample first and batch the claims."""

    source: Table
    workers: Workers
    whole: np.ndarray | None  # The sample's positions if it holds every row: nothing is read then.

    def map(
        self, columns: Sequence[Column], work: Callable[[np.ndarray, list[pl.Series]], Part]
    ) -> Iterator[Part]:
        """`work(positions, cells of each column)` for each partition."""
        if self.whole is not None:
            return iter([work(self.whole, [column.cells for column in columns])])
        load = partial(_load, positions=[column.position for column in columns], work=work)
        return self.workers.map(load, placed(self.source))

    def count_each(self, claims: Sequence[Claim]) -> list[np.ndarray]:
        if self.whole is not None or not claims:
            return [_counted(count, [c.values for c in used]) for count, used in claims]
        columns = list(dict.fromkeys(column for _, used in claims for column in used))
        place = {column: place for place, column in enumerate(columns)}
        counts = [(count, [place[column] for column in used]) for count, used in claims]
        parts = self.map(columns, partial(_count, [c.plan for c in columns], counts))
        return reduce(lambda totals, part: list(map(np.add, totals, part)), parts)

    def count(self, columns: Sequence[Column], count: Callable[..., Any]) -> np.ndarray:
        return self.count_each([(count, columns)])[0]

    def gather(
        self, columns: Sequence[Column], wanted: Callable[..., np.ndarray], most: int | None = None
    ) -> np.ndarray:
        """Positions, then the columns' values, of the rows where `wanted(positions, *arrays)`.

        For the rare check that needs neighbouring rows, which a sample does not hold.
        """
        blocks: list[np.ndarray] = []
        for block in self.map(columns, partial(_gather, [c.plan for c in columns], wanted)):
            blocks.append(block)
            if most and sum(kept.shape[1] for kept in blocks) >= most:
                break
        return np.hstack(blocks)


def _load(part: Placed, positions: list[int], work: Callable[..., Part]) -> Part:
    start, partition = part
    frame = partition.load(sorted(set(positions)))
    return work(np.arange(start, start + partition.rows), [frame[key(p)] for p in positions])


def _values(plans: list[ColumnPlan], cells: list[pl.Series]) -> list[np.ndarray]:
    arrays = (plan.values(column) for plan, column in zip(plans, cells, strict=True))
    return [np.where(np.isinf(values), np.nan, values) for values in arrays]


def _counted(count: Callable[..., Any], arrays: list[np.ndarray]) -> np.ndarray:
    with np.errstate(all="ignore"):  # A worker's thread does not inherit the check's setting.
        return np.asarray(count(*arrays))


def _count(
    plans: list[ColumnPlan], counts: list[tuple[Callable[..., Any], list[int]]], _: np.ndarray,
    cells: list[pl.Series],
) -> list[np.ndarray]:  # fmt: skip
    arrays = _values(plans, cells)
    return [_counted(count, [arrays[place] for place in places]) for count, places in counts]


def _gather(
    plans: list[ColumnPlan], wanted: Callable[..., np.ndarray], positions: np.ndarray,
    cells: list[pl.Series],
) -> np.ndarray:  # fmt: skip
    block = np.array([positions, *_values(plans, cells)])
    return block[:, wanted(*block)]
