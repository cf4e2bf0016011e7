"""Rows of a page or a sheet that are not data: blank rows, repeated headers, footers, totals."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from featureaudit.reading.text.header import Row, shape
from featureaudit.reading.text.layout import Layout
from featureaudit.reading.text.summaries import is_label, summary_rows
from featureaudit.reading.types.spellings import PADDING, tidy

TAIL_ROWS = 40
_COLUMNS_JUDGED = 200
_REMARK = re.compile(r"(?i)[#*©\x1a]|```|---|\(?\d+ (?:rows?|records?)|\w[\w ]*: |end of ")


def data_rows(
    frame: pl.DataFrame, layout: Layout, tallies: Counter[str], first: bool, last: bool
) -> np.ndarray:
    """Which rows are data, of a frame that may hold the table's `first` and `last` rows."""
    data = np.ones(frame.height, bool)
    if frame.width < 2:  # A lone column keeps its missing cells.
        return data
    cells, header = _trimmed(frame.to_series(0)), layout.header
    skipped = {"blank": _rows_equal_to(frame, [""] * frame.width, cells)}
    if len(header) == frame.width and any(shape(cell) == "word" for cell in header):
        skipped["header"] = _rows_equal_to(frame, header, cells)
    if last:
        skipped["footer"] = _footer_rows(frame)
    for what, rows in skipped.items():
        tallies[what] += len(rows)
        data[rows] = False
    summaries = summary_rows(frame, data, layout.figures, first, last)
    tallies["total"] += int(summaries.sum())
    return data & ~summaries


def only(frame: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    return frame if rows.all() else frame.filter(pl.Series(rows))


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


def _footer_rows(frame: pl.DataFrame) -> np.ndarray:
    """The remarks under the table."""
    tail = frame.tail(TAIL_ROWS)[:, :_COLUMNS_JUDGED]
    rows, found = [[tidy(cell or "") for cell in row] for row in tail.iter_rows()], []
    for at in (at for at in range(len(rows) - 1, 0, -1) if any(rows[at])):
        if not _is_remark(rows[at], rows[:at]):
            break
        found.append(frame.height - len(rows) + at)
    return np.array(found, int)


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
    under_figures = all(shape(other[0]) == "figure" or is_label(other[0]) for other in data)
    return shape(row[0]) == "word" and (under_figures or (set_apart and " " in row[0]))
