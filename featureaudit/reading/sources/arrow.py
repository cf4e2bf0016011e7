"""Arrow data as polars columns, including the types that polars lacks."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow as pa

from featureaudit.reading.types.values import from_objects

_LACKING = (
    pa.types.is_decimal256,
    pa.types.is_list_view,
    pa.types.is_large_list_view,
    pa.types.is_run_end_encoded,
    pa.types.is_union,
    pa.types.is_interval,
    lambda kind: pa.types.is_decimal(kind) and kind.scale < 0,
    # polars knows zones by name, so +05:30 and Z are none.
    lambda kind: pa.types.is_timestamp(kind) and re.match(r"[-+]|Z$", kind.tz or ""),
)


def is_foreign(kind: pa.DataType) -> bool:
    """Whether polars lacks this type, or one within it."""
    kind = getattr(kind, "storage_type", kind)
    inner = [kind.field(at).type for at in range(kind.num_fields)]
    inner += [kind.value_type] if pa.types.is_dictionary(kind) else []
    return any(lacks(kind) for lacks in _LACKING) or any(map(is_foreign, inner))


def from_arrow(values: Any) -> pl.Series:
    if not is_foreign(values.type):
        return pl.Series(values)
    if pa.types.is_timestamp(values.type):
        return pl.Series(values.cast(pa.timestamp(values.type.unit, "UTC")))
    return from_objects(values.to_pylist())


def columns_of(batch: pa.RecordBatch) -> Iterator[pl.Series]:
    for at, field in enumerate(batch.schema):
        if is_foreign(field.type):
            yield from_arrow(batch.column(at)).alias(field.name)
        else:  # As a frame, so that an extension type keeps what its field says of it.
            yield pl.DataFrame(batch.select([at])).to_series().alias(field.name)
