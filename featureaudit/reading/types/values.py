"""Every Arrow type and Python object, brought down to the few types that the audit knows."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from featureaudit.reading.types import numbers, periods, spellings
from featureaudit.reading.types.dates import FINE_MOMENT, MOMENT

_NESTED = (list, tuple, dict, set, frozenset, bytes, bytearray, memoryview, np.ndarray)
_BY_TYPE: dict[type, Any] = {str: pl.String, float: pl.Float64, int: pl.Int64, bool: pl.Boolean}
# Nested objects of no one shape travel as JSON in a struct with this one field.
_ENCODED = "featureaudit.json"
_OBJECTS = pl.Struct({_ENCODED: pl.String})
# So do typed numbers beside text, each in its own field.
_MIXED = pl.Struct({"featureaudit.text": pl.String, "featureaudit.number": pl.Float64})
_FRACTIONAL = (float, np.floating, Decimal, timedelta)
# PostgreSQL's points arrive as text, which would pass for a debit with a decimal comma.
_POINT = re.compile(r"\([-+.0-9e]+,[-+.0-9e]+\)")
_FIRST, _LAST = datetime.min, datetime.max


def is_nested(values: pl.Series) -> bool:
    return (values.dtype.is_nested() and values.dtype != _MIXED) or values.dtype == pl.Binary


def is_declared_label(values: pl.Series) -> bool:
    return isinstance(values.dtype, pl.Categorical | pl.Enum | pl.Time)


def mixed(text: pl.Series, typed: pl.Series) -> pl.Series:
    """A column that holds the `typed` floats where there are any, and `text` elsewhere."""
    text, typed = text.set(typed.is_not_null(), None), typed.fill_nan(None)
    if text.null_count() == len(text):
        return typed
    if typed.null_count() == len(typed):
        return text
    return pl.DataFrame(dict(zip(_MIXED.to_schema(), (text, typed), strict=True))).to_struct()


def unmixed(values: pl.Series) -> tuple[pl.Series, pl.Series | None]:
    """The values simplified, and apart from them any typed numbers that stood beside text."""
    if values.dtype != _MIXED:
        return simplified(values), None
    text, typed = values.struct.unnest()
    return text, typed


def without_missing(raw: pl.Series, texts: Sequence[str]) -> pl.Series:
    """With the values that the user calls missing made null; -999 also matches -999.0."""
    if not texts or is_nested(raw):
        return raw
    given = spellings.tidy_all(pl.Series(texts, dtype=pl.String))
    cells = spellings.tidy_all(numbers.as_text(simplified(raw)))
    found = cells.is_in(given.to_list())
    if amounts := given.cast(pl.Float64, strict=False).drop_nulls().to_list():
        found |= cells.cast(pl.Float64, strict=False).is_in(amounts)
    return raw.clear(len(raw)).zip_with(found.fill_null(False), raw) if found.any() else raw


def untouched(values: pl.Series) -> pl.Series:
    """As the source holds them; Python objects of several types become text."""
    return simplified(values) if values.dtype in (_MIXED, _OBJECTS) else values


def simplified(values: pl.Series) -> pl.Series:
    """As String, Int64, Float64, Boolean, Datetime or Null."""
    kind = values.dtype
    if kind in (pl.String, pl.Int64, pl.Boolean, pl.Null):
        return values
    values = values.alias("")  # polars takes a name such as ^a$ for a pattern.
    if kind.is_float():
        real = values.cast(pl.Float64)
        return real.fill_nan(None) if real.is_nan().any() else real
    if kind.is_integer() or (isinstance(kind, pl.Decimal) and not kind.scale):
        whole = values.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == values.null_count() else values.cast(pl.String)
    if kind.is_decimal():
        real = values.cast(pl.Float64)
        judged = values if numbers.is_huge(real) else values.drop_nulls().head(numbers.JUDGED_ROWS)
        return _without_padding(values.cast(pl.String)) if _too_wide(judged) else real
    if kind == _MIXED:
        text, typed = values.struct.unnest()
        return text.fill_null(numbers.as_text(typed))
    if kind == pl.Duration:
        return values.dt.total_seconds(fractional=True)
    if kind in (pl.Date, pl.Datetime):
        return _moments(values)
    if kind == pl.Time:
        return values.dt.to_string("%H:%M:%S%.f")
    if kind == pl.Binary:
        return '"' + values.bin.encode("hex") + '"'
    if kind == _OBJECTS:
        return values.struct.field(_ENCODED)
    if kind.is_nested():
        return pl.Series([_as_json(value) for value in values.to_list()], dtype=pl.String)
    if isinstance(kind, pl.BaseExtension):
        stored = values.ext.storage()
        is_period = kind.ext_name() == "pandas.period"
        return simplified(periods.starts(stored, kind.ext_metadata()) if is_period else stored)
    return values.cast(pl.String)


def _too_wide(decimals: pl.Series) -> bool:
    text = decimals.cast(pl.String)
    return len(text) > 0 and numbers.loses_digits(text, text.cast(pl.Float64, strict=False))


def _without_padding(decimals: pl.Series) -> pl.Series:
    return decimals.str.replace(r"^(-?[0-9]+)(?:\.0*|(\.[0-9]*[1-9])0*)$", "${1}${2}")


def _moments(values: pl.Series) -> pl.Series:
    if getattr(values.dtype, "time_zone", None):
        values = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if values.dtype == FINE_MOMENT and (values.to_physical() % 1000).sum():
        return values
    moments = values.cast(MOMENT, strict=False)
    # Databases write "for ever" as a year that Python cannot hold.
    if moments.null_count() > values.null_count() or not moments.is_between(_FIRST, _LAST).all():
        days = values.cast(pl.Date).clip(_FIRST.date(), _LAST.date()).cast(MOMENT)
        return moments.zip_with(moments.is_between(_FIRST, _LAST).fill_null(False), days)
    return moments


def from_objects(values: Sequence[Any]) -> pl.Series:
    """A column of Python objects. In a mix of types, all but fractions become text."""
    types = set(map(type, values)) - {type(None)}
    if not types:
        return pl.Series(values, dtype=pl.Null)
    if types == {str} and all(value is None or _POINT.fullmatch(value) for value in values):
        return pl.Series(values, dtype=pl.Categorical)
    try:
        if len(types) == 1 and (kind := _BY_TYPE.get(next(iter(types)))):
            return pl.Series(values, dtype=kind)
        if types == {int, float}:
            real = pl.Series(values, dtype=pl.Float64, strict=False)
            if not numbers.is_huge(real):
                return real
    except (OverflowError, TypeError, UnicodeError):
        pass  # An integer beyond 64 bits, or half a surrogate pair: text can hold both.
    if any(issubclass(kind, _NESTED) for kind in types):
        encoded = pl.Series(_ENCODED, [_as_json(value) for value in values], dtype=pl.String)
        return encoded.to_frame().to_struct()
    if types <= {date, datetime}:
        return pl.Series([value and _in_utc(value) for value in values], dtype=MOMENT)
    text = pl.Series([_as_text(value) for value in values], dtype=pl.String)
    fractional = {kind for kind in types if issubclass(kind, _FRACTIONAL)}
    if not fractional or (types <= {int, Decimal} and not text.str.contains("[^0-9-]").any()):
        return text
    is_typed = pl.Series([type(value) in fractional for value in values])
    if _too_wide(text.filter(is_typed)):
        return _without_padding(text).zip_with(is_typed, text)
    return mixed(text, text.set(~is_typed, None).cast(pl.Float64, strict=False))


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
