"""Parquet and Arrow files, as ranges of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, blaming
from featureaudit.reading.sources.frames import TIME_INDEX, frame_source
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.layout import unique_names
from featureaudit.reading.text.streams import Stream
from featureaudit.reading.types.dates import FINE_MOMENT, MOMENT
from featureaudit.reading.types.values import simplified

_UNNAMED_INDEX = "__index_level_"  # What pandas calls the row numbers that it saves.


def _scan(path: Path, form: str, **options: Any) -> pl.LazyFrame:
    scan = pl.scan_parquet if form == "Parquet" else pl.scan_ipc
    return scan(path, glob=False, hive_partitioning=False, **options)


@dataclass(frozen=True)
class RowRange:
    stream: Stream
    form: str
    start: int
    length: int

    def read(self) -> Batch:
        with blaming(self.stream.name, self.form):
            frame = self._collect()
            if self.form == "Parquet" and (far := [c.name for c in frame if _overflows(c)]):
                frame = self._collect(
                    schema=dict(frame.schema) | dict.fromkeys(far, MOMENT),
                    cast_options=pl.ScanCastOptions(datetime_cast="nanosecond-downcast"),
                )
        columns = [
            values for values in map(_dated, frame) if not values.name.startswith(_UNNAMED_INDEX)
        ]
        names, _, _ = unique_names([values.name for values in columns])
        return Batch(dict(zip(names, columns, strict=True)), self.stream.name)

    def _collect(self, **options: Any) -> pl.DataFrame:
        scan = _scan(self.stream.path, self.form, **options)
        return scan.slice(self.start, self.length).collect()


def _dated(values: pl.Series) -> pl.Series:
    """An unnamed index is kept if it holds times."""
    is_time = values.name.startswith(_UNNAMED_INDEX) and simplified(values).dtype == pl.Datetime
    return values.alias(TIME_INDEX) if is_time else values


def _overflows(values: pl.Series) -> bool:
    """Spark's INT96 times are read in nanoseconds, and those out of range as the last one."""
    return values.dtype == FINE_MOMENT and values.to_physical().max() == 2**63 - 1


def row_ranges(stream: Stream, form: str) -> Iterator[RowRange]:
    with blaming(stream.name, form):
        scan = _scan(stream.path, form)
        width = len(scan.collect_schema())
        limits.check_columns(width, stream.name)
        rows = scan.select(pl.len()).collect().item()
        # Long text makes for few rows in a partition.
        by_size = rows * 2 * limits.PARTITION_BYTES // max(stream.path.stat().st_size, 1)
    step = max(1, min(limits.partition_rows(width), by_size))
    for start in range(0, max(rows, 1), step):
        yield RowRange(stream, form, start, step)


def stream_chunks(stream: Stream, stage: Stage) -> Iterator[Chunk]:
    """Arrow's streaming format has no index of its rows, so it is read whole."""
    with blaming(stream.name, "Arrow"), stream.path.open("rb") as file:
        frame = pl.read_ipc_stream(file)
    yield from frame_source(frame, stage).chunks
