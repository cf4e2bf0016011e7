"""The kinds of partition: staged on this machine, read afresh by a worker, or several joined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from featureaudit.config.settings import ReadOptions
from featureaudit.reading import limits
from featureaudit.reading.batches import Chunk
from featureaudit.reading.staging import Held
from featureaudit.reading.table import Partition, key
from featureaudit.reading.types.candidates import Cells
from featureaudit.reading.types.inference import convert, dtype_of
from featureaudit.result.formats import ColumnFormat


@dataclass(frozen=True)
class Schema:
    """The columns of the table, with their types frozen."""

    names: tuple[str, ...]
    formats: dict[str, ColumnFormat]
    options: ReadOptions

    def names_at(self, positions: Sequence[int] | None) -> Sequence[str]:
        return self.names if positions is None else [self.names[at] for at in positions]

    def converted(self, chunk: Chunk, names: Sequence[str]) -> dict[str, pl.Series]:
        columns = chunk.read().columns
        return {
            name: convert(Cells(name, columns[name], self.options), self.formats[name])
            for name in names
            if name in columns
        }

    def frame(
        self, columns: dict[str, pl.Series], positions: Sequence[int] | None, rows: int
    ) -> pl.DataFrame:
        typed = {}
        for position in range(len(self.names)) if positions is None else positions:
            name = self.names[position]
            kind = dtype_of(self.formats[name])
            values = columns.get(name)
            if values is None:
                values = pl.Series(dtype=kind).extend_constant(None, rows)
            typed[key(position)] = values if values.dtype == kind else values.cast(kind)
        return pl.DataFrame(typed)


@dataclass(frozen=True)
class StagedPartition:
    rows: int
    schema: Schema
    first: Held  # Converted by what the chunk alone suggested.
    corrected: Held  # The columns for which the whole table decided otherwise.

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        names = self.schema.names_at(positions)
        columns = self.corrected.take(names)
        columns |= self.first.take([name for name in names if name not in columns])
        return self.schema.frame(columns, positions, self.rows)


@dataclass(frozen=True)
class RemotePartition:
    rows: int
    schema: Schema
    chunk: Chunk

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        columns = self.schema.converted(self.chunk, self.schema.names_at(positions))
        return self.schema.frame(columns, positions, self.rows)


@dataclass(frozen=True)
class JoinedPartition:
    parts: tuple[Partition, ...]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        return pl.concat([part.load(positions) for part in self.parts], rechunk=True)


def join_small(parts: Sequence[tuple[Partition, int]], columns: int) -> Iterator[Partition]:
    """Join neighbours, given with their bytes: every partition costs the scan a fixed amount."""
    group: list[Partition] = []
    rows = size = 0
    for part, part_size in parts:
        rows, size = rows + part.rows, size + part_size
        if group and (rows > limits.partition_rows(columns) or size > limits.PARTITION_BYTES):
            yield group[0] if len(group) == 1 else JoinedPartition(tuple(group))
            group, rows, size = [], part.rows, part_size
        group.append(part)
    yield group[0] if len(group) == 1 else JoinedPartition(tuple(group))
