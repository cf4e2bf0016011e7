"""Every Arrow type and Python object, brought down to the few types that the audit knows."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from featureaudit.reading.dates import MOMENT

_NESTED = (list, tuple, dict, set, frozenset, bytes, bytearray, memoryview, np.ndarray)
_BY_TYPE: dict[type, Any] = {str: pl.String, float: pl.Float64, int: pl.Int64, bool: pl.Boolean}
# Nested objects of no one shape travel as JSON in a struct with this one field.
_ENCODED = "featureaudit.json"
_EXACT_IN_FLOAT = 2**53
_FIRST, _LAST = datetime.min, datetime.max


def is_nested(values: pl.Series) -> bool:
    return values.dtype.is_nested() or values.dtype == pl.Binary


def is_declared_label(values: pl.Series) -> bool:
    return isinstance(values.dtype, pl.Categorical | pl.Enum | pl.Time)


def simplified(values: pl.Series) -> pl.Series:
    """As String, Int64, Float64, Boolean, Datetime or Null."""
    kind = values.dtype
    if kind in (pl.String, pl.Int64, pl.Boolean, pl.Null):
        return values
    if kind.is_float():
        real = values.cast(pl.Float64)
        return real.fill_nan(None) if real.is_nan().any() else real
    if kind.is_integer() or (isinstance(kind, pl.Decimal) and not kind.scale):
        whole = values.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == values.null_count() else values.cast(pl.String)
    if kind.is_decimal():
        return values.cast(pl.Float64)
    if kind == pl.Duration:
        return values.dt.total_seconds(fractional=True)
    if kind in (pl.Date, pl.Datetime):
        return _moments(values)
    if kind == pl.Time:
        return values.dt.to_string("%H:%M:%S%.f")
    if kind == pl.Binary:
        return '"' + values.bin.encode("hex") + '"'
    if kind == pl.Struct({_ENCODED: pl.String}):
        return values.struct.field(_ENCODED)
    if kind.is_nested():
        return pl.Series([_as_json(value) for value in values.to_list()], dtype=pl.String)
    if isinstance(kind, pl.BaseExtension):
        return simplified(values.ext.storage())
    return values.cast(pl.String)


def _moments(values: pl.Series) -> pl.Series:
    if getattr(values.dtype, "time_zone", None):
        values = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    moments = values.cast(MOMENT, strict=False)
    # Databases write "for ever" as a year that Python cannot hold.
    if moments.null_count() > values.null_count() or not moments.is_between(_FIRST, _LAST).all():
        days = values.cast(pl.Date).clip(_FIRST.date(), _LAST.date()).cast(MOMENT)
        return moments.zip_with(moments.is_between(_FIRST, _LAST).fill_null(False), days)
    return moments


def from_objects(values: Sequence[Any]) -> pl.Series:
    """A column of Python objects. A mix of types becomes text, so that no value is lost."""
    types = set(map(type, values)) - {type(None)}
    if not types:
        return pl.Series(values, dtype=pl.Null)
    try:
        if len(types) == 1 and (kind := _BY_TYPE.get(next(iter(types)))):
            return pl.Series(values, dtype=kind)
        if types == {int, float}:
            real = pl.Series(values, dtype=pl.Float64, strict=False)
            if not (real.abs() > _EXACT_IN_FLOAT).any():
                return real
    except (OverflowError, TypeError, UnicodeError):
        pass  # An integer beyond 64 bits, or half a surrogate pair: text can hold both.
    if any(issubclass(kind, _NESTED) for kind in types):
        encoded = pl.Series(_ENCODED, [_as_json(value) for value in values], dtype=pl.String)
        return encoded.to_frame().to_struct()
    if types <= {date, datetime}:
        return pl.Series([value and _in_utc(value) for value in values], dtype=MOMENT)
    return pl.Series([_as_text(value) for value in values], dtype=pl.String)


def _in_utc(value: date) -> datetime:
    if not isinstance(value, datetime):
        return datetime(value.year, value.month, value.day)
    inner = _FIRST.year < value.year < _LAST.year
    return (value.astimezone(UTC) if value.tzinfo and inner else value).replace(tzinfo=None)


def _as_text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, bool):
        return str(value).lower()  # As polars spells it, where a whole chunk is boolean.
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return text.encode(errors="replace").decode()


def _as_json(value: Any) -> str | None:
    if value is None:
        return None
    text = json.dumps(value, default=_plainer, ensure_ascii=False, skipkeys=True)
    return text.encode(errors="replace").decode()


def _plainer(value: Any) -> Any:
    if isinstance(value, bytes | bytearray | memoryview):
        return value.hex()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
