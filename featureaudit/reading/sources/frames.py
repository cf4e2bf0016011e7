"""pandas and polars frames. The caller's frame is never changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, Source, first_line
from featureaudit.reading.staging import Stage
from featureaudit.reading.text.layout import unique_names
from featureaudit.reading.types.values import from_objects

NAME = "data frame"
TIME_INDEX = "index"  # The name of an unnamed index that holds times.
_TIMES = ("datetime64", "datetime", "date", "period")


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
    step = limits.partition_rows(len(named))
    return Source([_Slice(named, at, at + step) for at in range(0, len(data), step)], notes)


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


def collected(lazy: pl.LazyFrame, stage: Stage, failure: str) -> Iterator[Chunk]:
    try:
        names, _, _ = unique_names(lazy.collect_schema().names())
        limits.check_columns(len(names), NAME)
        for frame in lazy.collect_batches(chunk_size=limits.partition_rows(len(names))):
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
    return [_name(label) for label, _ in labelled], [values.array for _, values in labelled]


def _name(label: Any) -> str:
    if isinstance(label, tuple):
        return "_".join(str(part) for part in label if part != "")
    return "" if label is None else str(label)


def as_series(values: Any) -> pl.Series:
    """From a polars series or a pandas array."""
    if isinstance(values, pl.Series):
        return from_objects(values.to_list()) if values.dtype == pl.Object else values
    kind = values.dtype
    if kind.name == "category":
        labels = pl.Series([*map(str, values.categories), None], dtype=pl.String)
        return labels.gather(values.codes.astype(np.int64)).cast(pl.Categorical)
    if kind.name.startswith("period"):
        return as_series(values.to_timestamp())
    if hasattr(values, "__arrow_array__") and getattr(kind, "storage", "") == "pyarrow":
        return pl.Series(values.__arrow_array__())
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
    return from_objects(objects.tolist())
