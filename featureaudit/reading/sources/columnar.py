"""Parquet and Arrow files: as ranges of rows or, where polars cannot slice them, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, blaming
from featureaudit.reading.sources.frames import PROBED_ROWS, TIME_INDEX, as_series, rows_that_fit
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.layout import unique_names
from featureaudit.reading.text.streams import PIECE, Stream
from featureaudit.reading.types.dates import FINE_MOMENT, MOMENT
from featureaudit.reading.types.values import simplified

PARQUET, ARROW, ARROW_STREAM = "Parquet", "Arrow", "an Arrow stream"
_UNNAMED_INDEX = "__index_level_"  # What pandas calls the row numbers that it saves.


def _scan(path: Path, form: str, **options: Any) -> pl.LazyFrame:
    scan = pl.scan_parquet if form == PARQUET else pl.scan_ipc
    return scan(path, glob=False, hive_partitioning=False, **options)


def _named(frame: Iterable[pl.Series]) -> dict[str, pl.Series]:
    columns = [
        values for values in map(_dated, frame) if not values.name.startswith(_UNNAMED_INDEX)
    ]
    names, _, _ = unique_names([values.name for values in columns])
    return dict(zip(names, map(as_series, columns), strict=True))


def _dated(values: pl.Series) -> pl.Series:
    """An unnamed index is kept if it holds times."""
    is_time = values.name.startswith(_UNNAMED_INDEX) and simplified(values).dtype == pl.Datetime
    return values.alias(TIME_INDEX) if is_time else values


@dataclass(frozen=True)
class RowRange:
    stream: Stream
    form: str
    start: int
    length: int

    def read(self) -> Batch:
        with blaming(self.stream.name, self.form):
            frame = self._collect()
            if self.form == PARQUET and (far := [c.name for c in frame if _overflows(c)]):
                frame = self._collect(
                    schema=dict(frame.schema) | dict.fromkeys(far, MOMENT),
                    cast_options=pl.ScanCastOptions(datetime_cast="nanosecond-downcast"),
                )
        return Batch(_named(frame), self.stream.name)

    def _collect(self, **options: Any) -> pl.DataFrame:
        scan = _scan(self.stream.path, self.form, **options)
        return scan.slice(self.start, self.length).collect()


def _overflows(values: pl.Series) -> bool:
    """Spark's INT96 times are read in nanoseconds, and those out of range as the last one."""
    return values.dtype == FINE_MOMENT and values.to_physical().max() == 2**63 - 1


def columnar_chunks(stream: Stream, form: str, stage: Stage | None) -> Iterator[Chunk]:
    import pyarrow as pa

    from featureaudit.reading.sources.arrow import columns_of, is_foreign

    with blaming(stream.name, form, pa.ArrowException), pa.OSFile(bytes(stream.path)) as file:
        schema, step = _measured(file, stream, form)
        foreign = [field for field in schema if is_foreign(field.type)]
        # For any slice, polars maps a whole row group, which long text makes huge.
        long_rows = limits.has_long_rows(step, len(schema))
        if stage and (foreign or long_rows or form == ARROW_STREAM):
            for batch in _batches(file, form, step):
                for start in range(0, len(batch), step):
                    columns = _named(columns_of(batch.slice(start, step)))
                    yield replace(stage.hold(columns), file=stream.name)
                pa.default_memory_pool().release_unused()
        elif foreign:
            raise InputError(
                f"--scheduler cannot read the type {foreign[0].type} of {foreign[0].name!r} in"
                f" {stream.name}. Leave the option out."
            )
        else:
            rows = _scan(stream.path, form).select(pl.len()).collect().item()
            yield from (RowRange(stream, form, at, step) for at in range(0, max(rows, 1), step))


def _measured(file: Any, stream: Stream, form: str) -> tuple[Any, int]:
    """The schema, and the rows of a partition."""
    from pyarrow.types import is_primitive

    from featureaudit.reading.sources.arrow import columns_of

    reader = _reader(file, form)
    schema = reader.schema_arrow if form == PARQUET else reader.schema
    limits.check_columns(len(schema), stream.name)
    step = limits.partition_rows(len(schema))
    if form == PARQUET:
        groups = map(reader.metadata.row_group, range(reader.num_row_groups))
        stored = max((g.total_byte_size / max(g.num_rows, PROBED_ROWS) for g in groups), default=0)
        step = limits.partition_rows(len(schema), stored)
        # A text that repeats is stored once, so the stored size may be far too low.
        texts = [field.name for field in schema if not is_primitive(field.type)]
        heads = reader.iter_batches(PROBED_ROWS, columns=texts) if texts else ()
    else:
        heads = _batches(file, form, PROBED_ROWS)
    head = next(filter(len, heads), None)
    probe = [] if head is None else list(columns_of(head.slice(0, PROBED_ROWS)))
    return schema, min(step, rows_that_fit(probe))


def _reader(file: Any, form: str) -> Any:
    from pyarrow import ipc, parquet

    file.seek(0)
    if form == PARQUET:
        return parquet.ParquetFile(
            file, buffer_size=PIECE, pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
    return ipc.open_file(file) if form == ARROW else ipc.open_stream(file)


def _batches(file: Any, form: str, rows: int) -> Iterator[Any]:
    """Those of an Arrow file are as long as they were written."""
    reader = _reader(file, form)
    if form == PARQUET:
        return reader.iter_batches(rows)
    return map(reader.get_batch, range(reader.num_record_batches)) if form == ARROW else reader
