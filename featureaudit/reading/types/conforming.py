"""Reading a column by a given format. Nothing is guessed, so no row depends on another."""

import polars as pl

from featureaudit.reading.types import dates, durations, numbers, spellings, timestamps
from featureaudit.reading.types.candidates import TIMESTAMPS
from featureaudit.reading.types.inference import dtype_of, missing_in
from featureaudit.reading.types.values import simplified, unmixed
from featureaudit.result.formats import ColumnFormat


def conformed(raw: pl.Series, column: ColumnFormat) -> tuple[pl.Series, pl.Series]:
    """The values, and which rows don't fit the format.

    A column of whole numbers gives floats if it must, since a fraction is still a number.
    """
    is_number = column.storage in ("integer", "float") and not column.booleans
    values, typed = unmixed(raw) if is_number else (simplified(raw), None)
    if column.storage == "nested":
        return values.cast(pl.String), pl.repeat(False, len(raw), eager=True)
    if _is_typed_for(values, column):
        read = values
    else:
        values = spellings.tidy_all(numbers.as_text(values))
        values = values.set(values.is_in(list(missing_in(column))), None)
        read = _parsed(values, column)
    present = values.is_not_null()
    if typed is not None:
        read, present = typed.fill_null(read.cast(pl.Float64)), present | typed.is_not_null()
    read = _in_type(read, column)
    return read, present & read.is_null()


def _is_typed_for(values: pl.Series, column: ColumnFormat) -> bool:
    if column.storage in ("integer", "float"):
        return values.dtype.is_numeric() or values.dtype == pl.Boolean
    return values.dtype != pl.String and values.dtype.base_type() == dtype_of(column).base_type()


def expectation(column: ColumnFormat) -> str:
    """What fits, in words."""
    if column.booleans:
        return "yes or no, true or false, 1 or 0"
    if column.storage == "datetime":
        form = column.date_format or column.dates
        return f"a date ({form}, to the {'nano' if column.nanoseconds else 'micro'}second)"
    if column.duration:
        return "a duration, such as 01:30:00, or a number of seconds"
    marks = {".": "a decimal point", ",": "a decimal comma", None: "no comma"}
    unit = f"the unit {' or '.join(column.units)}" if column.units else "no unit"
    return f"a number with {marks[column.decimal]} and {unit}"


def _parsed(text: pl.Series, column: ColumnFormat) -> pl.Series:
    if column.booleans:
        answers = dict.fromkeys(spellings.NO, False) | dict.fromkeys(spellings.YES, True)
        return text.str.to_lowercase().replace_strict(
            answers, default=None, return_dtype=pl.Boolean
        )
    if column.storage in ("label", "empty") or text.null_count() == len(text):
        return text
    probe = text.drop_nulls().head(8).to_list()
    if column.storage == "datetime":
        return _moments(text, column, probe)
    if column.duration:
        return durations.parse(text).fill_null(text.cast(pl.Float64, strict=False)).fill_nan(None)
    if column.decimal is None:
        text = text.set(text.str.contains("[,，]"), None)
    found = numbers.parse(text, column.decimal or ".", probe)[0]
    values = found.values
    for mark in found.marks.difference(column.marks):
        values = values.set(text.str.contains(numbers.MARKS[mark]), None)
    if foreign := found.units.difference(column.units):
        return values.set(numbers.units_of(text).is_in(list(foreign)), None)
    return values


def _moments(text: pl.Series, column: ColumnFormat, probe: list[str]) -> pl.Series:
    """Whatever the format, a date that can be read in only one way is read in that way."""
    if column.date_format:
        moments = dates.parse_format(text, column.date_format)
    elif column.dates == dates.YEAR_SPANS:
        moments = dates.parse_spans(text)
    else:
        moments = timestamps.parse(text) if column.dates == TIMESTAMPS else text.clear(len(text))
    moments = moments.cast(dates.MOMENT)
    if moments.null_count() > text.null_count():
        by_order = dates.parse(text, probe).by_order
        if column.dates == dates.ANY_ORDER:
            readings = pl.DataFrame(by_order)
            earliest, latest = readings.min_horizontal(), readings.max_horizontal()
            others = earliest.set(earliest != latest, None)
        else:
            others = by_order.get(column.dates or "", by_order[dates.ANY_ORDER])
        moments = moments.fill_null(others)
    moments = dates.in_century(moments, text, column.past)
    return dates.with_nanoseconds(moments, text, column.dates == TIMESTAMPS)


def _in_type(values: pl.Series, column: ColumnFormat) -> pl.Series:
    """In the column's type, with null for what that type would change."""
    kind = pl.String() if column.storage == "empty" else dtype_of(column)
    if values.dtype == kind:
        return values
    if values.dtype == pl.Datetime:
        cast = values.cast(kind, strict=False)
        return cast.set(cast.cast(values.dtype) != values, None)
    if values.dtype == pl.Float64 and column.storage == "integer":
        values = values.set(values.is_finite() & (values.abs() >= numbers.EXACT_IN_FLOAT), None)
        if not (values.is_finite() & (values == values.floor())).all():
            return values
    return values.cast(kind)
