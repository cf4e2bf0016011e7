"""Rows of a page or a sheet that are not data: blank rows, repeated headers, totals, footers."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from featureaudit.reading.text.header import Row, shape
from featureaudit.reading.types.spellings import PADDING, tidy

TAIL_ROWS = 40
_COLUMNS_JUDGED = 200
_TOTAL = re.compile(
    r"(?i)(?:(?:grand |overall )?totals?|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|totale"
    r"|totaal|total général|total general|итого|合计|合計|总计)\s*:?"
)
_REMARK = re.compile(r"(?i)[#*©\x1a]|```|---|\(?\d+ (?:rows?|records?)|\w[\w ]*: |end of ")


def filler_rows(frame: pl.DataFrame, header: Sequence[str], tallies: Counter[str]) -> np.ndarray:
    """Blank rows and repeats of the header. A lone column keeps its missing cells."""
    if frame.width < 2:
        return np.empty(0, int)
    first = _trimmed(frame.to_series(0))
    unwanted = _rows_equal_to(frame, [""] * frame.width, first)
    tallies["blank"] += len(unwanted)
    if len(header) == frame.width and any(shape(cell) == "word" for cell in header):
        repeats = _rows_equal_to(frame, header, first)
        tallies["header"] += len(repeats)
        unwanted = np.concatenate([unwanted, repeats])
    return unwanted


def without_rows(frame: pl.DataFrame, rows: Sequence[int] | np.ndarray) -> pl.DataFrame:
    if not len(rows):
        return frame
    wanted = np.ones(frame.height, bool)
    wanted[rows] = False
    return frame.filter(pl.Series(wanted))


def _trimmed(values: pl.Series) -> pl.Series:
    return values.str.strip_chars(PADDING).fill_null("")


def _rows_equal_to(frame: pl.DataFrame, cells: Sequence[str], first: pl.Series) -> np.ndarray:
    rows = np.flatnonzero((first == cells[0]).to_numpy())
    for place in range(1, min(frame.width, 20)):
        if not len(rows):
            return rows
        rows = rows[(_trimmed(frame.to_series(place).gather(rows)) == cells[place]).to_numpy()]
    if not len(rows):
        return rows
    # The few rows left are compared in one call, however many columns there are.
    stacked = _trimmed(pl.concat(frame[rows].get_columns(), rechunk=True))
    equal = stacked == pl.Series(cells).gather(np.repeat(np.arange(frame.width), len(rows)))
    return rows[equal.to_numpy().reshape(frame.width, -1).all(axis=0)]


def table_end(frame: pl.DataFrame, tallies: Counter[str]) -> int:
    """How many rows come before the totals and remarks under the table."""
    if frame.width < 2:
        return frame.height
    tail = frame.tail(TAIL_ROWS)[:, :_COLUMNS_JUDGED]
    rows = [[tidy(cell or "") for cell in row] for row in tail.iter_rows()]
    end, found = len(rows), Counter[str]()
    kept = end
    while end > 1:
        row, above = rows[end - 1], rows[: end - 1]
        if not any(row):
            what = "blank"
        elif _is_remark(row, above):
            what = "footer"
        elif _is_total(row, above, frame.head(frame.height - len(rows) + end - 1)):
            what = "total"
        else:
            break
        end -= 1
        found[what] += 1
        if what != "blank":
            kept = end
            tallies += found
            found = Counter()
    return frame.height - len(rows) + kept


def _is_remark(row: Row, above: Sequence[Row]) -> bool:
    if any(row[1:]):
        return False
    data = [other for other in above if any(other[1:])]
    if not data:
        return False
    if _REMARK.match(row[0]):
        return not any(_REMARK.match(other[0]) for other in data)
    last_data = max(at for at, other in enumerate(above) if any(other[1:]))
    set_apart = not all(map(any, above[last_data:]))
    under_figures = all(shape(other[0]) == "figure" for other in data)
    return shape(row[0]) == "word" and (under_figures or (set_apart and " " in row[0]))


def _is_total(row: Row, above: Sequence[Row], table: pl.DataFrame) -> bool:
    """The word alone is not enough: Total is also a company, and a level of many a column."""
    place = next(at for at, cell in enumerate(row) if cell)
    data = [other for other in above if any(other)]
    if not data or not _TOTAL.fullmatch(row[place]) or (table.to_series(place) == row[place]).any():
        return False
    if all(shape(other[place]) == "figure" for other in data):
        return True
    if any(not cell and all(other[at] for other in data) for at, cell in enumerate(row)):
        return True
    return any(_is_sum(cell, table.to_series(at)) for at, cell in enumerate(row) if at != place)


def _is_sum(cell: str, column: pl.Series) -> bool:
    # Marks are dropped rather than understood; with equal decimals the digits still add up.
    texts = pl.concat([column, pl.Series([cell])])
    for spelled in (texts.str.replace(",", "."), texts.str.replace_all("[^0-9-]", "")):
        values = spelled.cast(pl.Float64, strict=False)
        if values[-1] and np.isclose(float(values[:-1].sum()), values[-1], rtol=1e-3):
            return True
    return False
