"""Columns of labels that are quantities, but for words or for marks that leave their size open."""

import polars as pl

from featureaudit.reading.types import durations, numbers

ROWS = 2_000
LEAST_SHARE = 0.8
FEWEST_NUMBERS = 10
FEW_WORDS = 5  # So few are remarks on the numbers, whatever their share of the rows.
_SUBDIVIDED = r"^\d+[a-cA-C]$|^\d{5}-\d{4}$"  # A house or a family, as 12a; a long ZIP code.
_TIME_OF_DAY = r"^(?:[01]?\d|2[0-4]):[0-5]\d$"
_LIMIT = r"^[<>≤≥]=? ?\d*[.,]\d"  # Of detection, as in <0.05. Bands have round bounds.


def as_numbers(cells: pl.Series, mark: str) -> pl.Series:
    """The cells as `--kind numeric` reads them with this decimal mark; words become missing."""
    if cells.dtype != pl.String:
        return cells.cast(pl.Float64)
    if mark == ":":
        return durations.parse(cells)
    return numbers.parse(cells, mark, ())[0].values.cast(pl.Float64)


def are_words(cells: pl.Series, mark: str) -> pl.Series:
    """Which cells state no number. A bound such as <5 states none."""
    bounds = cells.str.contains(numbers.MARKS["bound"])
    return (as_numbers(cells, mark).is_null() | bounds) & cells.is_not_null()


def decimal_mark_if_mixed(cells: pl.Series) -> str | None:
    """If this is a column of quantities, their decimal mark; or a colon, for durations."""
    if cells.dtype != pl.String:
        return None
    some = cells.drop_nulls().head(ROWS)
    numerals = some.filter(some.str.contains(r"^\W{0,3}\d")).unique()
    fewest = 3 if len(numerals) and numerals.str.contains(_LIMIT).any() else FEWEST_NUMBERS
    if len(numerals) < fewest:
        return None
    mark = min(".,:", key=lambda mark: as_numbers(some, mark).null_count())
    is_word = as_numbers(some, mark).is_null()
    numerals, words = some.filter(~is_word), some.filter(is_word)
    if numerals.n_unique() < fewest:
        return None
    if len(numerals) < LEAST_SHARE * len(some) and words.n_unique() > FEW_WORDS:
        return None
    if mark == ":":
        return None if numerals.str.contains(_TIME_OF_DAY).all() else mark
    # Zeros in front, and nine digits or more, belong to codes.
    too_long = numerals.str.contains(r"^\+?\d{9}").sum() >= LEAST_SHARE * len(numerals)
    if too_long or numerals.str.contains(r"^0\d|^\d+E\d+$").any():
        return None
    odd = some.filter(is_word | some.str.contains(_SUBDIVIDED))
    if odd.str.contains(_SUBDIVIDED).sum() > len(odd) / 2:
        return None
    # Letters joined to digits, as in A4 or 1037B, make the rest codes too.
    return None if words.unique().str.contains(r"\pL\d|\d\p{Lu}").sum() > 2 else mark
