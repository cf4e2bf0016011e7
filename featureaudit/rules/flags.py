"""Which cells a finding is about. Its count and its lines in the export come from one `Flag`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from featureaudit.rules.conditions import Condition
from featureaudit.scanning.column import Column
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.scan import Scan


@dataclass
class Rows:
    """Some columns of one partition, or of the sample."""

    positions: np.ndarray
    cells: dict[int, pl.Series]
    _done: dict[Any, Any] = field(default_factory=dict)

    def once(self, work: Callable[["Rows"], Any]) -> Any:
        """What several flags share is worked out once."""
        if work not in self._done:
            with np.errstate(all="ignore"):
                self._done[work] = work(self)
        return self._done[work]

    def encoded(self, position: int, plan: ColumnPlan) -> np.ndarray:
        """With its placeholders and infinities."""
        if position not in self._done:
            self._done[position] = plan.encoder(self.cells[position])
        return self._done[position]


@dataclass(frozen=True, eq=False)
class Flag:
    """It holds no `Column`, so it can travel to a cluster and outlive the scan."""

    column: int | None  # The position of the cell at fault; None for the whole row.
    reads: tuple[int, ...]
    select: Callable[[Rows], np.ndarray]

    def __call__(self, rows: Rows) -> np.ndarray:
        return rows.once(self.select)

    def without(self, others: Sequence["Flag"]) -> "Flag":
        reads = tuple({at for flag in (self, *others) for at in flag.reads})
        return Flag(self.column, reads, partial(_without, self, others)) if others else self


def where_value(column: Column, test: Callable[[np.ndarray], np.ndarray]) -> Flag:
    """`test` gets the encoded values, with their placeholders and infinities."""
    at = column.position
    return Flag(at, (at,), partial(_by_value, at, column.plan, test))


def where_among(column: Column, values: Sequence[float]) -> Flag:
    return where_value(column, partial(np.isin, test_elements=values))


def where_cell(column: Column, test: Callable[[pl.Series], pl.Series]) -> Flag:
    return Flag(column.position, (column.position,), partial(_by_cell, column.position, test))


def where_broken(condition: Condition) -> Flag:
    """The first column that the condition names stands for the row."""
    return Flag(next(iter(condition.fields)), tuple(condition.fields), partial(_broken, condition))


def at_positions(column: Column | None, positions: np.ndarray) -> Flag:
    reads = (column.position,) if column else ()
    return Flag(column.position if column else None, reads, partial(_at, np.sort(positions)))


def count_flagged(scan: Scan, flags: Sequence[Flag]) -> list[int]:
    """On every row, in one pass."""
    if not flags:
        return []
    reads = sorted({at for flag in flags for at in flag.reads})
    parts = scan.table.map([scan.columns[at] for at in reads], partial(_count, flags, reads))
    return np.sum(list(parts), axis=0).tolist()


def sample_rows(scan: Scan) -> Rows:
    rows = scan.uniform()
    return Rows(scan.positions[rows], {c.position: c.cells[rows] for c in scan.columns})


def _count(
    flags: Sequence[Flag], reads: list[int], positions: np.ndarray, cells: list[pl.Series]
) -> list[int]:
    rows = Rows(positions, dict(zip(reads, cells, strict=True)))
    return [int(np.count_nonzero(flag(rows))) for flag in flags]


def _without(flag: Flag, others: Sequence[Flag], rows: Rows) -> np.ndarray:
    return flag(rows) & ~np.any([other(rows) for other in others], axis=0)


def _by_value(at: int, plan: ColumnPlan, test: Callable[..., np.ndarray], rows: Rows) -> np.ndarray:
    return test(rows.encoded(at, plan))


def _by_cell(at: int, test: Callable[[pl.Series], pl.Series], rows: Rows) -> np.ndarray:
    return test(rows.cells[at]).fill_null(False).to_numpy()


def _broken(condition: Condition, rows: Rows) -> np.ndarray:
    return condition.broken(rows.cells)


def _at(wanted: np.ndarray, rows: Rows) -> np.ndarray:
    low, high = np.searchsorted(wanted, [rows.positions.min(), rows.positions.max() + 1])
    return np.isin(rows.positions, wanted[low:high])
