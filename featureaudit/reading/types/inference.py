"""From candidates to the type of each column, and the conversion that follows from it."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from featureaudit.config.settings import Kind, ReadOptions
from featureaudit.reading.types import dates, numbers, spellings
from featureaudit.reading.types.candidates import (
    ADDRESS,
    DURATION,
    OWN_FORMAT,
    REAL,
    TIMESTAMPS,
    WHOLE,
    Cells,
    TypeCandidates,
)
from featureaudit.result.formats import ColumnFormat, Storage

_DTYPES: dict[Storage, pl.DataType] = {
    "integer": pl.Int64(),
    "float": pl.Float64(),
    "boolean": pl.Boolean(),
    "datetime": dates.MOMENT,
    "label": pl.String(),
    "nested": pl.String(),
    "empty": pl.Null(),
}
_PYTHON_BOOLEANS = {"True", "False", "true", "false"}
_DAY_ORDERS = (dates.DAY_FIRST, dates.MONTH_FIRST)
_VERSION_TRAITS = {"padded", "unpadded"}
_AS_WRITTEN = ("categorical", "text", "identifier")


def dtype_of(column: ColumnFormat) -> pl.DataType:
    return dates.FINE_MOMENT if column.nanoseconds else _DTYPES[column.storage]


def missing_in(column: ColumnFormat) -> frozenset[str]:
    """The spellings that mean missing in this column."""
    usual = spellings.MISSING_AMONG_WORDS if column.words else spellings.MISSING
    return usual.difference(column.not_missing)


def is_compatible(assumed: ColumnFormat, final: ColumnFormat, spelled: frozenset[str]) -> bool:
    """Whether a chunk with these spellings of missing needs only a cast to follow `final`."""
    if spelled and spelled & missing_in(assumed) != spelled & missing_in(final):
        return False
    if assumed.storage == "empty":
        return True
    widens = (assumed.storage, final.storage) == ("integer", "float")
    any_order = assumed.dates == dates.ANY_ORDER and final.dates in _DAY_ORDERS
    return (
        (widens or assumed.storage == final.storage)
        and (any_order or assumed.dates == final.dates)
        and assumed.decimal in (None, final.decimal)
        and (assumed.duration, assumed.past) == (final.duration, final.past)
    )


@dataclass(frozen=True)
class Conventions:
    """What the table's unambiguous columns say about its ambiguous ones."""

    decimal: str | None
    day_order: str | None
    separator: str

    @property
    def european(self) -> bool:
        return self.decimal == "," or self.separator == ";"

    @classmethod
    def of(
        cls, columns: Collection[TypeCandidates], options: ReadOptions, separator: str
    ) -> "Conventions":
        all_forms = {column.forms for column in columns if column.forms}
        all_forms = {forms for forms in all_forms if ADDRESS not in forms}
        decimal = options.decimal or _only(all_forms, REAL + ".", REAL + ",")[-1:]
        day_order = _only(all_forms, dates.DAY_FIRST, dates.MONTH_FIRST)
        return cls(decimal or None, day_order or None, separator)


def _only(all_forms: set[frozenset[str]], one: str, other: str) -> str:
    """The one of two rival forms that some column needs, if no column needs its rival."""
    needed = {
        one if one in forms else other for forms in all_forms if len(forms & {one, other}) == 1
    }
    return needed.pop() if len(needed) == 1 else ""


def infer_format(
    column: TypeCandidates, asked: Kind | None, options: ReadOptions, conventions: Conventions
) -> ColumnFormat:
    if "nested" in column.traits:
        return ColumnFormat(storage="nested")
    if column.forms is None:
        return ColumnFormat(storage="empty")
    if asked in _AS_WRITTEN and "text" in column.traits:
        # Beside words, the user's say settles the spellings that could go either way.
        doubtful = () if column.forms or _boolean(column, None) else ("NA", "-", "--", "?")
        return _label(column, doubtful)
    # Dec-11 may be a day, as it is where the numbers reach 30 and no further than 31.
    days = "month_and_30" in column.traits and "month_and_year" not in column.traits
    dated = asked == "datetime" or not (days or asked in ("numeric", "boolean"))
    moments = _dates(column, options, conventions) if dated else None
    return (
        _boolean(column, asked)
        or moments
        or _numbers(column, asked, options, conventions)
        or _durations(column, asked)
        or _label(column)
    )


def _label(column: TypeCandidates, also_kept: Collection[str] = ()) -> ColumnFormat:
    if column.forms and column.forms != {DURATION} and column.traits.isdisjoint(numbers.MARKS):
        return ColumnFormat(storage="label")
    levels = spellings.not_missing_beside(column.words or frozenset()).union(also_kept)
    return ColumnFormat(storage="label", words=True, not_missing=tuple(sorted(levels)))


def _boolean(column: TypeCandidates, asked: Kind | None) -> ColumnFormat | None:
    if not column.words or "declared" in column.traits:
        return None
    written = spellings.boolean_spellings(column.words, asked_for=asked == "boolean")
    if written is None:
        return None
    if asked == "numeric":
        return ColumnFormat(storage="integer", booleans=written)
    # Python writes a missing True or False as None; beside yes and no, None is a third answer.
    levels = column.missing.keys() - missing_in(_label(column))
    levels -= {"None"} if column.words <= _PYTHON_BOOLEANS else set()
    return None if levels and not asked else ColumnFormat(storage="boolean", booleans=written)


def _dates(
    column: TypeCandidates, options: ReadOptions, conventions: Conventions
) -> ColumnFormat | None:
    form, guessed = _date_form(column, conventions)
    if form is None:
        return None
    return ColumnFormat(
        storage="datetime",
        dates=form,
        date_format=options.date_format if form == OWN_FORMAT else None,
        past=f"past {form}" in column.traits,
        whole_days="timed" not in column.traits,
        nanoseconds="nanoseconds" in column.traits and "far" not in column.traits,
        guessed=guessed,
    )


def _date_form(column: TypeCandidates, conventions: Conventions) -> tuple[str | None, bool]:
    """The form that reads every date, and whether it is a guess."""
    forms = column.forms or frozenset()
    if OWN_FORMAT in forms and "text" in column.traits:
        return OWN_FORMAT, False
    for form in (dates.ANY_ORDER, OWN_FORMAT, dates.YEAR_SPANS):
        if form in forms:
            return form, False
    orders = [order for order in _DAY_ORDERS if order in forms]
    if dates.YEAR_FIRST in forms and (not orders or "ends_in_30" in column.traits):
        return dates.YEAR_FIRST, bool(orders)
    if len(orders) == 2:
        # Nobody writes the month first between dots.
        settled = dates.DAY_FIRST if "dotted" in column.traits else conventions.day_order
        likelier = dates.DAY_FIRST if conventions.european else dates.MONTH_FIRST
        return settled or likelier, not settled
    return (orders[0] if orders else TIMESTAMPS if TIMESTAMPS in forms else None), False


def _numbers(
    column: TypeCandidates, asked: Kind | None, options: ReadOptions, conventions: Conventions
) -> ColumnFormat | None:
    forms, traits = column.forms or frozenset(), column.traits
    if forms.isdisjoint((REAL + ".", REAL + ",")):
        return None
    decimal, guessed = _decimal_mark(column, options, conventions)
    mark = decimal or "."
    whole = WHOLE + mark in forms
    if asked != "numeric" and (
        _has_doubtful_marks(column)
        or ADDRESS in forms
        or "code" + mark in traits
        or ("wide" in traits and not whole)
        or (traits >= _VERSION_TRAITS and "not_version" not in traits)
    ):
        return None
    return ColumnFormat(
        storage="integer" if whole else "float",
        decimal=decimal,
        units=tuple(sorted(column.units)),
        marks=tuple(mark for mark in numbers.MARKS if mark in traits),
        guessed=guessed,
    )


def _has_doubtful_marks(column: TypeCandidates) -> bool:
    """Whether what stands beside its numbers leaves their values open."""
    traits = column.traits
    is_amount = "amounts" in traits or traits >= {"thousands", "millions"}
    # Beside other flags, s is one more and not seconds.
    several_units = bool(column.units - {"s"}) if "flag" in traits else len(column.units) > 1
    return several_units or "bound" in traits or ("scale" in traits and not is_amount)


def _durations(column: TypeCandidates, asked: Kind | None) -> ColumnFormat | None:
    if DURATION in (column.forms or ()) and ("duration" in column.traits or asked == "numeric"):
        return ColumnFormat(storage="float", duration=True)
    return None


def _decimal_mark(
    column: TypeCandidates, options: ReadOptions, conventions: Conventions
) -> tuple[str | None, bool]:
    """The mark, if anything shows it, and whether it is a guess."""
    marks = [mark for mark in ".," if REAL + mark in (column.forms or ())]
    if len(marks) == 1:
        return marks[0], False
    # Only in delimited text do all columns come from one writer.
    known = conventions.decimal if conventions.separator else options.decimal
    if known or column.traits.isdisjoint(("comma", "point")):
        return known, False
    if "comma" in column.traits:
        return ("," if conventions.separator == ";" else "."), True
    by_hand = not conventions.separator and "trailing_zero" in column.traits
    grouped = by_hand and (conventions.decimal == "," or "bare" in column.traits)
    return ("," if grouped else "."), by_hand or conventions.european


def convert(cells: Cells, column: ColumnFormat) -> pl.Series:
    kind = dtype_of(column)
    is_number = column.storage in ("integer", "float") and not column.booleans
    form = REAL + (column.decimal or ".") if is_number else column.dates
    if (values := cells.parsed.get(DURATION if column.duration else form or "")) is not None:
        if column.dates:
            values = dates.in_century(values, cells.values, column.past)
        return values if values.dtype == kind else values.cast(kind)
    if cells.candidates.forms is None and column.storage != "label":
        return pl.Series(dtype=kind).extend_constant(None, len(cells.values))
    text = cells.text()
    if missing := cells.candidates.missing.keys() & missing_in(column):
        text = text.set(spellings.among(text, missing), None)
    if column.booleans:
        words = cells.candidates.words or frozenset()
        yes = spellings.among(text, [word for word in words if word.lower() in spellings.YES])
        return yes.set(text.is_null(), None).cast(kind)
    return text
