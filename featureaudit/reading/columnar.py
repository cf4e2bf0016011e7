"""Parquet and Arrow files, as ranges of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, blaming
from featureaudit.reading.frames import frame_source
from featureaudit.reading.layout import unique_names
from featureaudit.reading.staging import Stage
from featureaudit.reading.streams import Stream

_UNNAMED_INDEX = "__index_level_"  # What pandas calls the row numbers that it saves.


def _scan(path: Path, form: str) -> pl.LazyFrame:
    scan = pl.scan_parquet if form == "Parquet" else pl.scan_ipc
    return scan(path, glob=False, hive_partitioning=False)


@dataclass(frozen=True)
class RowRange:
    stream: Stream
    form: str
    start: int
    length: int

    def read(self) -> Batch:
        with blaming(self.stream.name, self.form):
            frame = _scan(self.stream.path, self.form).slice(self.start, self.length).collect()
        columns = [values for values in frame if not values.name.startswith(_UNNAMED_INDEX)]
        names, _, _ = unique_names([values.name for values in columns])
        return Batch(dict(zip(names, columns, strict=True)), self.stream.name)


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
