"""`--where`: a table with only the rows that meet a condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from featureaudit.config.settings import Settings
from featureaudit.errors import InputError
from featureaudit.execution.workers import Workers
from featureaudit.reading.table import Partition, Table, key
from featureaudit.rules.conditions import Condition, columns_in
from featureaudit.scanning.first_pass import Placed, placed


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of a partition's rows."""

    whole: Partition
    start: int  # Of the whole partition, in the source.
    bits: np.ndarray
    rows: int

    @property
    def kept(self) -> np.ndarray:
        return np.unpackbits(self.bits, count=self.whole.rows).astype(bool)

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        return self.whole.load(positions).filter(self.kept)


def source_positions(part: Placed) -> np.ndarray:
    """Where the partition's rows stand in the source, whether or not some were left out."""
    start, partition = part
    if isinstance(partition, Subset):
        return partition.start + np.flatnonzero(partition.kept)
    return np.arange(start, start + partition.rows)


def check_conditions(settings: Settings, table: Table | None = None) -> None:
    """Their syntax before the table is read, and their columns and types before it is scanned."""
    given = [("--where", settings.where)] if settings.where is not None else []
    for option, sql in [*given, *(("--rule", rule.sql) for rule in settings.rules)]:
        for name in set(columns_in(sql, option)).intersection(settings.reading.exclude):
            raise InputError(f"{option} {sql!r} needs {name!r}, so that can't be excluded.")
        if table and table.format:
            Condition.of(sql, table.fields, option).verify(table.format.columns)


def rows_where(table: Table, where: str | None, workers: Workers) -> Table:
    """As in SQL, a row is left out if a missing value leaves the condition open."""
    if where is None:
        return table
    subset = _subset(table, where, workers)
    if not subset.rows:
        raise InputError(f"None of the {table.rows:,} rows meets --where {where!r}.")
    return subset


def like_rows(reference: Table, where: str | None, workers: Workers) -> Table:
    """The same subset of a table to compare with, or all of it if it has no such rows."""
    names = {field.name for field in reference.fields}
    if where is None or not names.issuperset(columns_in(where, "--where")):
        return reference
    subset = _subset(reference, where, workers)
    return subset if subset.rows else reference


def _subset(table: Table, where: str, workers: Workers) -> Table:
    condition, parts = Condition.of(where, table.fields, "--where"), placed(table)
    found = zip(parts, workers.map(partial(_meeting, condition), parts), strict=True)
    kept = tuple(Subset(whole, start, *met) for (start, whole), met in found if met[1])
    rows = sum(partition.rows for partition in kept)
    note = f"Kept the {rows:,} of {table.rows:,} rows that meet --where."
    return replace(table, partitions=kept, notes=(*table.notes, note))


def _meeting(condition: Condition, part: Placed) -> tuple[np.ndarray, int]:
    frame = part[1].load(sorted(condition.fields))
    met = condition({at: frame[key(at)] for at in condition.fields}).fill_null(False).to_numpy()
    return np.packbits(met), int(met.sum())
