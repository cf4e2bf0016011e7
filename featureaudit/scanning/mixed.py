"""Columns of labels that are numbers but for a few words."""

import polars as pl

from featureaudit.reading.types import numbers

ROWS = 2_000
LEAST_SHARE = 0.8
FEWEST_NUMBERS = 10
_SUBDIVIDED = r"^\d+[a-cA-C]$|^\d{5}-\d{4}$"  # A house or a family, as 12a; a long ZIP code.


def as_numbers(cells: pl.Series, mark: str) -> pl.Series:
    """The cells as reading would parse them with this decimal mark; words become missing."""
    if cells.dtype != pl.String:
        return cells.cast(pl.Float64)
    return numbers.parse(cells, mark, ())[0].values.cast(pl.Float64)


def decimal_mark_if_mixed(cells: pl.Series) -> str | None:
    """The decimal mark of its numbers, if this is a column of quantities with a few words."""
    if cells.dtype != pl.String:
        return None
    some = cells.drop_nulls().head(ROWS)
    numerals = some.filter(some.str.contains(r"^\W{0,3}\d[\d.,' ]*(e[+-]?\d+)?\W{0,2}$"))
    if len(numerals) < max(LEAST_SHARE * len(some), 1) or numerals.n_unique() < FEWEST_NUMBERS:
        return None
    # Zeros in front, and nine digits or more, belong to codes.
    too_long = numerals.str.contains(r"^\+?\d{9}").sum() >= LEAST_SHARE * len(numerals)
    if too_long or numerals.str.contains(r"^0\d").any():
        return None
    mark = min(".,", key=lambda mark: as_numbers(some, mark).null_count())
    words = some.filter(as_numbers(some, mark).is_null())
    if words.str.contains(_SUBDIVIDED).sum() > len(words) / 2:
        return None
    # Letters joined to digits, as in A4 or 1037B, make the rest codes too.
    return None if words.unique().str.contains(r"\pL\d|\d\p{Lu}").sum() > 2 else mark
