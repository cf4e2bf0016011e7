"""pandas and polars frames. The caller's frame is never changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import numpy as np
import polars as pl

from featureaudit.config.labels import column_name
from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, Source, first_line
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.layout import unique_names
from featureaudit.reading.types.values import from_objects

NAME = "data frame"
TIME_INDEX = "index"  # The name of an unnamed index that holds times.
_TIMES = ("datetime64", "datetime", "date", "period")
PROBED_ROWS = 200  # Their size tells how many rows fit in a partition.
_CONTROL = r"[\x00-\x08\x0e-\x1f]"


@dataclass(frozen=True)
class _Slice:
    columns: dict[str, Any]  # polars series or pandas arrays.
    start: int
    stop: int

    def read(self) -> Batch:
        rows = slice(self.start, self.stop)
        return Batch({name: as_series(values[rows]) for name, values in self.columns.items()})


def frame_source(data: Any, stage: Stage) -> Source:
    if isinstance(data, pl.LazyFrame):
        return Source(collected(data, stage, "The lazy frame could not be collected"))
    named, notes = named_columns(data)
    spread = slice(None, None, len(data) // PROBED_ROWS + 1)
    step = rows_that_fit([as_series(values[spread]) for values in named.values()])
    return Source([_Slice(named, at, at + step) for at in range(0, len(data), step)], notes)


def rows_that_fit(probe: Sequence[pl.Series]) -> int:
    """In a partition, if they are like these."""
    row_bytes = sum(values.estimated_size() / max(len(values), 1) for values in probe)
    return limits.partition_rows(len(probe), row_bytes)


def named_columns(data: Any) -> tuple[dict[str, Any], list[str]]:
    """The polars series or pandas arrays, and a note on any that were renamed."""
    if isinstance(data, pl.DataFrame):
        header, columns = data.columns, data.get_columns()
    elif (
        any(kind.__module__.startswith("pandas") for kind in type(data).__mro__) and data.ndim == 2
    ):
        header, columns = _pandas_columns(data)
    else:
        raise InputError(
            f"Cannot audit a {type(data).__name__}: give a path, a database URL, or a pandas or"
            " polars data frame."
        )
    limits.check_columns(len(header), NAME)
    names, _, notes = unique_names(header)
    return dict(zip(names, columns, strict=True)), notes


def collected(
    lazy: pl.LazyFrame, stage: Stage, failure: str, *, is_scan: bool = False
) -> Iterator[Chunk]:
    """A mere scan of files can give any slice cheaply, where a query would run again."""
    try:
        names, _, _ = unique_names(lazy.collect_schema().names())
        limits.check_columns(len(names), NAME)
        step = rows_that_fit(lazy.head(PROBED_ROWS).collect().get_columns())
        frames: Iterable[pl.DataFrame]
        if is_scan and limits.has_long_rows(step, len(names)):  # A stream reads far ahead.
            frames = takewhile(len, (lazy.slice(at, step).collect() for at in count(0, step)))
        else:
            frames = lazy.collect_batches(chunk_size=step)
        for frame in frames:
            yield stage.hold(dict(zip(names, map(as_series, frame), strict=True)))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{failure}: {first_line(error)}.") from error


def _pandas_columns(frame: Any) -> tuple[list[str], list[Any]]:
    index = frame.index
    levels = [
        (TIME_INDEX if name is None else name, level)
        for at, name in enumerate(index.names)
        for level in [index.get_level_values(at)]
        # After set_index(drop=False) the column is there already.
        if (level.inferred_type in _TIMES if name is None else name not in frame.columns)
    ]
    labelled = [*levels, *frame.items()]
    return [column_name(label) for label, _ in labelled], [values.array for _, values in labelled]


def as_series(values: Any) -> pl.Series:
    """From a polars series or a pandas array."""
    if not isinstance(values, pl.Series):
        values = _from_pandas(values)
    if values.dtype == pl.Object:
        return object_series(values.to_list())
    return _text_if_legible(values) if values.dtype == pl.Binary else values


def object_series(values: Sequence[Any]) -> pl.Series:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, bytes) and all(isinstance(value, bytes | None) for value in values):
        return _text_if_legible(pl.Series(values, dtype=pl.Binary))
    return from_objects(values)


def _text_if_legible(binary: pl.Series) -> pl.Series:
    """Many writers leave their labels as bytes."""
    try:
        text = binary.cast(pl.String)
    except pl.exceptions.PolarsError:
        return binary
    return binary if text.str.contains(_CONTROL).any() else text


def _from_pandas(values: Any) -> pl.Series:
    kind = values.dtype
    if kind.name == "category":
        labels = pl.Series([*map(_label, values.categories), None], dtype=pl.String)
        return labels.gather(values.codes.astype(np.int64)).cast(pl.Categorical)
    if kind.name.startswith("period"):
        return as_series(values.to_timestamp())
    if hasattr(values, "__arrow_array__") and getattr(kind, "storage", "") == "pyarrow":
        from featureaudit.reading.sources.arrow import from_arrow

        return from_arrow(values.__arrow_array__())
    if getattr(kind, "tz", None):
        return as_series(values.tz_convert(None)).dt.replace_time_zone("UTC")
    if kind.kind in "biufmM" and (array := np.asarray(values)).dtype.kind in "biufmM":
        if kind.kind in "mM":
            unit = "ns" if np.datetime_data(array.dtype)[0] == "ns" else "us"
            return pl.Series(array.astype(f"{kind.kind}8[{unit}]"))
        # A nullable integer array would come out as floats, and lose digits.
        if array.dtype.kind == kind.kind:
            return pl.Series(array.astype(np.float64) if array.itemsize > 8 else array)
    objects = np.array(values.astype(object), dtype=object)
    objects[np.asarray(values.isna())] = None
    return object_series(objects.tolist())


def _label(category: Any) -> str:
    return column_name(category) if isinstance(category, bytes) else str(category)
