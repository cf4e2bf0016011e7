"""A condition in SQL, which may look at the cells of one row and at nothing else."""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from featureaudit.errors import InputError, unknown_column
from featureaudit.reading.batches import first_line
from featureaudit.reading.table import Field
from featureaudit.reading.types.inference import dtype_of
from featureaudit.result.formats import ColumnFormat

_FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
# The words that a subquery needs. FROM is harmless in the two phrases of the first group.
_QUERY_WORDS = re.compile(
    r"(?i)\b(is +(?:not +)?distinct +from|extract *\( *\w+ +from)\b|select|from|table|values"
)
_USES = "{0} >= CASE WHEN {0} IS NULL THEN ABS({0} - ({0})) ELSE NOT {0} IN (1) END"


def columns_in(sql: str, option: str) -> list[str]:
    """The names that it uses, in order. Raises `InputError` unless it is one expression."""
    # Merely parsing a subquery opens the files that it names. So a copy is parsed first with those
    # words spoilt, which does no harm to a name or a text that contains one.
    spoilt = _QUERY_WORDS.sub(lambda found: found[1] or "x", sql)
    try:
        _parsed(spoilt)
        parsed = _parsed(sql).meta
    except (*_FAULTS, UnicodeError) as error:
        if re.search(r"(?i)\bselect\b|\(\s*from\b", sql):
            raise _looks_further(sql, option) from None
        why = "" if "unable to parse" in str(error) else f": {first_line(error)}"
        raise InputError(
            f"{option} {sql!r} is not a condition in SQL{why}. Put text in single quotes, and a "
            "column's name in double quotes unless it is one plain word."
        ) from error
    if not parsed.root_names() or parsed.has_multiple_outputs():
        raise InputError(f"{option} {sql!r} must name the columns that it is about.")
    return list(dict.fromkeys(parsed.root_names()))


def _parsed(sql: str) -> pl.Expr:
    return pl.sql_expr(f"({sql}\n)")  # In brackets, a stray last word is not taken for an alias.


def _looks_further(sql: str, option: str) -> InputError:
    return InputError(
        f"{option} {sql!r} may look only at its own row: no subquery, aggregate or window. For "
        "values that must not repeat, give --key."
    )


def _row_by_row(expression: pl.Expr, schema: pl.Schema) -> bool:
    try:
        return expression.meta.is_row_separable(schema=schema)
    except _FAULTS:  # Outside a query, a date can't be compared with text.
        return all(_row_by_row(part, schema) for part in expression.meta.pop())


@dataclass(frozen=True)
class Condition:
    """It holds no data, so it can travel to a cluster."""

    sql: str
    fields: Mapping[int, Field]  # Those that it names, by position.
    option: str = ""  # That the user gave it as. Without one, a failure is no fault of theirs.

    @classmethod
    def of(cls, sql: str, fields: Sequence[Field], option: str = "--rule") -> "Condition":
        places = {field.name: place for place, field in enumerate(fields)}
        names = columns_in(sql, option)
        for name in names:
            if name not in places:
                raise unknown_column(name, f"part of {option} {sql!r}", places)
        return cls(sql, {places[name]: fields[places[name]] for name in names}, option)

    def verify(self, formats: Mapping[str, ColumnFormat]) -> None:
        """Refuse it unless it suits these types, and gives one answer however the rows are cut."""
        types = {at: dtype_of(formats[field.name]) for at, field in self.fields.items()}
        blank = {at: pl.Series([None], dtype=dtype) for at, dtype in types.items()}
        if not _row_by_row(_parsed(self.sql), self._frame(blank).schema):
            raise _looks_further(self.sql, self.option)
        self(blank)

    def __call__(self, cells: Mapping[int, pl.Series]) -> pl.Series:
        """True, false, or null where a missing value leaves it open."""
        frame = self._frame(cells)
        try:
            # Unlike a bare expression, a query knows the types, and reads '2024-01-31' as a date.
            holds = frame.sql(f"SELECT ({self.sql}\n) AS holds FROM self").to_series()
        except _FAULTS as error:
            if not self.option:
                raise
            # With values at hand, the error's own text could quote them.
            why = "a value does not convert; try TRY_CAST"
            why = first_line(error) if all(c.is_null().all() for c in frame) else why
            kinds = ", ".join(f"{field.name}: {field.storage}" for field in self.fields.values())
            raise InputError(
                f"{self.option} {self.sql!r} does not suit its columns ({kinds}): {why}."
            ) from error
        if holds.dtype not in (pl.Boolean, pl.Null):
            raise InputError(f"{self.option} {self.sql!r} must be true or false for each row.")
        return holds.cast(pl.Boolean)

    def broken(self, cells: Mapping[int, pl.Series]) -> np.ndarray:
        return ~self(cells).fill_null(True).to_numpy()

    def _frame(self, cells: Mapping[int, pl.Series]) -> pl.DataFrame:
        return pl.DataFrame({f.name: self._seen(cells[at], f) for at, f in self.fields.items()})

    def _seen(self, cells: pl.Series, field: Field) -> pl.Series:
        """A column of Yes and No is read as true and false, but may be compared as written."""
        if field.storage == "empty":
            return pl.repeat(None, len(cells), eager=True)
        quoted = any(literal(word).lower() in self.sql.lower() for word in field.spellings)
        if field.storage == "boolean" and quoted:
            return pl.Series(field.spellings).gather(cells.cast(pl.UInt32))
        return cells


def identifier(name: str) -> str:
    """A column's name in SQL. Quoted unless it is known to parse as itself."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        with suppress(*_FAULTS):
            if _parsed(_USES.format(name)).meta.root_names() == [name] * _USES.count("{0}"):
                return name
    return '"{}"'.format(name.replace('"', '""'))


def literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def where_option(sql: str) -> str:
    """A filter, as it is typed in a shell. Double quotes read better, where they are safe."""
    plain = "'" in sql and not re.search(r'["$`\\!]', sql)
    return f'--where "{sql}"' if plain else f"--where {shlex.quote(sql)}"
