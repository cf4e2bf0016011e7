"""Files, frames and databases, as typed partitions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading.table import Field, Storage, Table, key
from featureaudit.settings import ReadOptions
from featureaudit.workers import Threads, Workers

PARTITION_ROWS = 100_000


@dataclass(frozen=True)
class _InMemory:
    frame: pl.DataFrame

    @property
    def rows(self) -> int:
        return self.frame.height

    def load(self, positions: Sequence[int] | None = None) -> pl.DataFrame:
        return self.frame if positions is None else self.frame[[key(p) for p in positions]]


def _typed(values: pl.Series) -> tuple[Storage, pl.Series]:
    if values.null_count() == len(values):
        return "empty", pl.Series([None] * len(values))
    if values.dtype.is_integer():
        return "integer", values.cast(pl.Int64)
    if values.dtype.is_numeric():
        return "float", values.cast(pl.Float64).fill_nan(None)
    if values.dtype == pl.Boolean:
        return "boolean", values
    if values.dtype in (pl.Date, pl.Datetime):
        return "datetime", values.cast(pl.Datetime("us"))
    return "label", values.cast(pl.String)


@contextmanager
def open_table(data: Any, options: ReadOptions, workers: Workers = Threads()) -> Iterator[Table]:  # noqa: B008
    """Read `data`; its partitions can be loaded until the block ends."""
    if isinstance(data, pl.DataFrame):
        name, frame = "data frame", data
    elif not Path(data).exists():
        raise InputError(f"There is no file {data}.")
    elif Path(data).suffix == ".parquet":
        name, frame = Path(data).name, pl.read_parquet(data)
    else:
        name = Path(data).name
        frame = pl.read_csv(
            data, infer_schema_length=20_000, try_parse_dates=True, null_values=["NA", "NULL", "?"]
        )
    if frame.is_empty():
        raise InputError(f"{name} has no rows.")
    typed = [_typed(values) for values in frame]
    fields = tuple(Field(n, storage) for n, (storage, _) in zip(frame.columns, typed, strict=True))
    frame = pl.DataFrame({key(i): values for i, (_, values) in enumerate(typed)})
    yield Table(name, fields, tuple(map(_InMemory, frame.iter_slices(PARTITION_ROWS))))
