"""From evidence to the type of each column, and the conversion that follows from it."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from featureaudit.config.settings import Kind, ReadOptions
from featureaudit.reading import dates, spellings
from featureaudit.reading.evidence import ADDRESS, OWN_FORMAT, REAL, STAMPS, WHOLE, Cells, Evidence
from featureaudit.reading.table import Storage

DTYPES: dict[Storage, pl.DataType] = {
    "integer": pl.Int64(),
    "float": pl.Float64(),
    "boolean": pl.Boolean(),
    "datetime": dates.MOMENT,
    "label": pl.String(),
    "nested": pl.String(),
    "empty": pl.Null(),
}
_PYTHON_BOOLEANS = {"True", "False", "true", "false"}
_AS_WRITTEN = ("categorical", "text", "identifier")


@dataclass(frozen=True)
class Verdict:
    storage: Storage
    form: str = ""
    kept: frozenset[str] = frozenset()  # Spellings of missing that are values here.
    spellings: tuple[str, str] = ("false", "true")
    guessed: bool = False  # Another form fits as well, and would give other values.

    def serves_for(self, final: "Verdict") -> bool:
        """Whether values converted by this verdict need at most a cast to follow the final one."""
        if self.storage == "empty":
            return True
        if self.storage == "integer" and final.storage == "float":
            return self.form[-1] == final.form[-1]
        if self.form == dates.ANY_ORDER:
            return final.form in dates.ORDERS and final.form != dates.YEAR_FIRST
        return (self.storage, self.form) == (final.storage, final.form)


@dataclass(frozen=True)
class Habits:
    """What the table's unambiguous columns say about its ambiguous ones."""

    decimal: str | None
    day_order: str | None
    separator: str

    @classmethod
    def of(cls, columns: Collection[Evidence], options: ReadOptions, separator: str) -> "Habits":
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


def decide(column: Evidence, asked: Kind | None, options: ReadOptions, habits: Habits) -> Verdict:
    if "nested" in column.traits:
        return Verdict("nested")
    if column.forms is None:
        return Verdict("empty")
    if asked in _AS_WRITTEN and "text" in column.traits:
        # Beside words, the user's say settles the spellings that could go either way.
        doubtful = () if column.forms or _boolean(column, None) else ("NA", "-", "--", "?")
        return _label(column, doubtful)
    moments = _dates(column, habits) if asked not in ("numeric", "boolean") else None
    return (
        _boolean(column, asked)
        or moments
        or _numbers(column, asked, options, habits)
        or _label(column)
    )


def _label(column: Evidence, also_kept: Collection[str] = ()) -> Verdict:
    if not column.gaps:
        return Verdict("label")
    honest = spellings.honest_labels(column.words or frozenset()).union(also_kept)
    missing = spellings.MISSING if column.forms else spellings.MISSING_AMONG_WORDS - honest
    return Verdict("label", kept=frozenset(column.gaps) - missing)


def _boolean(column: Evidence, asked: Kind | None) -> Verdict | None:
    if not column.words or "declared" in column.traits:
        return None
    written = spellings.boolean_spellings(column.words, asked_for=asked == "boolean")
    if written is None:
        return None
    if asked == "numeric":
        return Verdict("integer", "boolean")
    # Python writes a missing True or False as None; beside yes and no, None is a third answer.
    levels = _label(column).kept - ({"None"} if column.words <= _PYTHON_BOOLEANS else set())
    return None if levels and not asked else Verdict("boolean", "boolean", spellings=written)


def _dates(column: Evidence, habits: Habits) -> Verdict | None:
    forms = column.forms or frozenset()
    if not forms:
        return None
    for form in (
        dates.ANY_ORDER if "text" not in column.traits else "",
        OWN_FORMAT,
        dates.ANY_ORDER,
    ):
        if form in forms:
            return Verdict("datetime", form)
    orders = [order for order in (dates.DAY_FIRST, dates.MONTH_FIRST) if order in forms]
    if dates.YEAR_FIRST in forms and (not orders or "ends_in_30" in column.traits):
        return Verdict("datetime", dates.YEAR_FIRST, guessed=bool(orders))
    if len(orders) == 2:
        # Nobody writes the month first between dots.
        settled = dates.DAY_FIRST if "dotted" in column.traits else habits.day_order
        european = habits.decimal == "," or habits.separator == ";"
        likelier = dates.DAY_FIRST if european else dates.MONTH_FIRST
        return Verdict("datetime", settled or likelier, guessed=not settled)
    if orders or STAMPS in forms:
        return Verdict("datetime", orders[0] if orders else STAMPS)
    return None


def _numbers(
    column: Evidence, asked: Kind | None, options: ReadOptions, habits: Habits
) -> Verdict | None:
    forms = column.forms or frozenset()
    marks = [mark for mark in ".," if REAL + mark in forms]
    if not marks or ((len(column.units) > 1 or ADDRESS in forms) and asked != "numeric"):
        return None
    mark, guessed = marks[0], False
    # With both marks possible, 1,234 is whole by one and not by the other.
    if len(marks) == 2 and (WHOLE + "." in forms) != (WHOLE + "," in forms):
        # Only in delimited text do all columns come from one writer.
        typed = not habits.separator and "trailing_zero" in column.traits
        known = habits.decimal if habits.separator else options.decimal
        has_commas = WHOLE + "." in forms
        grouped = typed and not has_commas and (habits.decimal == "," or "bare" in column.traits)
        mark = known or ("," if grouped or (has_commas and habits.separator == ";") else ".")
        european = habits.separator == ";" or habits.decimal == ","
        guessed = not known and (has_commas or european or typed)
    if "code" + mark in column.traits:
        return None
    if WHOLE + mark in forms:
        return Verdict("integer", WHOLE + mark, guessed=guessed)
    return Verdict("float", REAL + mark, guessed=guessed)


def convert(cells: Cells, verdict: Verdict) -> pl.Series:
    kind = DTYPES[verdict.storage]
    if verdict.form in cells.parsed:
        values = cells.parsed[verdict.form]
        return values if values.dtype == kind else values.cast(kind)
    if verdict.storage == "empty" or (cells.evidence.forms is None and not verdict.kept):
        return pl.Series(dtype=kind).extend_constant(None, len(cells.values))
    text = cells.text()
    if verdict.form == "boolean":
        words = cells.evidence.words or frozenset()
        yes = spellings.among(text, [word for word in words if word.lower() in spellings.YES])
        return yes.set(~spellings.among(text, words), None).cast(kind)
    if missing := cells.evidence.gaps.keys() - verdict.kept:
        return text.set(spellings.among(text, missing), None)
    return text
