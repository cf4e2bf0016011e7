"""One sheet of a workbook, read cell by cell so that no late or odd one is lost."""

import re
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from featureaudit.config.settings import ReadRequest
from featureaudit.errors import InputError, did_you_mean
from featureaudit.phrasing import listed
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, blaming
from featureaudit.reading.table import key
from featureaudit.reading.text import margins
from featureaudit.reading.text.layout import (
    GAP_ROWS,
    HEAD_ROWS,
    MOST_GAPS,
    Layout,
    check_header_row,
    find_layout,
    starts_table,
)
from featureaudit.reading.text.streams import DAMAGE, PIECE, Stream
from featureaudit.reading.types.numbers import EXACT_IN_FLOAT, as_text
from featureaudit.reading.types.spellings import tidy
from featureaudit.reading.types.values import mixed

_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)([0-9]+)"[^>/]*>')


@dataclass(frozen=True)
class _Rows:
    frame: pl.DataFrame
    layout: Layout
    file: str
    tallies: Counter[str]

    def read(self) -> Batch:
        columns = dict(zip(self.layout.names, self.frame.get_columns(), strict=True))
        return Batch(columns, self.file, self.layout.unnamed, self.tallies)


def sheet_chunks(stream: Stream, options: ReadRequest) -> tuple[list[Chunk], list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    with blaming(stream.name, "a workbook", CalamineError, ValueError, *DAMAGE):
        _check_size(stream)
        with stream.path.open("rb") as file:  # Given a path, it would go by the extension.
            book = CalamineWorkbook.from_filelike(file)
        sheet = _chosen(book, options.sheet, stream.name)
        text, typed = _cells(sheet, options.header_row)
    head = _as_rows(text.head(HEAD_ROWS))
    check_header_row(head, options, stream.name)
    if not any(tidy(cell) for row in head for cell in row):
        raise InputError(f"Sheet {sheet.name!r} of {stream.name} has no rows.")
    layout = find_layout(head, options)
    rows = slice(layout.first_row, _table_end(text, layout))
    tallies = Counter(table=int(rows.stop < text.height))
    data = margins.data_rows(text[rows], layout, tallies, first=True, last=True)
    pairs = zip(margins.only(text[rows], data), margins.only(typed[rows], data), strict=True)
    frame = pl.DataFrame({cells.name: _values(cells, numbers) for cells, numbers in pairs})
    others = [repr(name) for name in book.sheet_names if name != sheet.name]
    note = f"Read sheet {sheet.name!r}" + (f", not {listed(others)} (--sheet)." if others else ".")
    slices = frame.iter_slices(limits.partition_rows(frame.width))
    return [
        _Rows(rows, layout, stream.name, Counter() if at else tallies)
        for at, rows in enumerate(slices)
    ], [note, *layout.notes]


def _as_rows(text: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in text.iter_rows()]


def _table_end(text: pl.DataFrame, layout: Layout) -> int:
    """The row at which another table starts, or the sheet ends."""
    blank = np.flatnonzero(
        text.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
    )
    gaps = islice(map(int, blank[blank > layout.first_row]), MOST_GAPS)
    ends = (gap for gap in gaps if starts_table(_as_rows(text.slice(gap, GAP_ROWS)), layout))
    return next(ends, text.height)


def _load(book: Any, name: str) -> Any:
    from python_calamine import MergedCellsNotSupported

    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # In ods files.
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _chosen(book: Any, asked: str | None, file: str) -> Any:
    """The sheet asked for by name or number; else the first, unless it is only a cover."""
    names = book.sheet_names
    if asked is None:
        sheets = [s for s in book.sheets_metadata if s.typ == type(s.typ).WorkSheet]
        visible = [s for s in sheets if s.visible == type(s.visible).Visible]
        shown = [_load(book, sheet.name) for sheet in visible or sheets]
        if not shown:
            raise InputError(f"{file} has no sheets.")
        most = max(sheet.height * sheet.width for sheet in shown)
        return next(sheet for sheet in shown if 5 * sheet.height * sheet.width >= most)
    by_spelling = {str(place): name for place, name in enumerate(names, 1)}
    by_spelling |= {tidy(name).casefold(): name for name in names}
    name = asked if asked in names else by_spelling.get(tidy(asked).casefold())
    if name is None:
        hint = (
            did_you_mean(asked, names) or f" Its sheets are {listed(list(map(repr, names)), 12)}."
        )
        raise InputError(f"{file} has no sheet {asked!r} (given as --sheet).{hint}")
    return _load(book, name)


def _cells(sheet: Any, header_row: int | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Every cell as text, and those typed as numbers; from the header, or the first filled row."""
    from python_calamine import MergedCellsNotSupported

    rows, (top, left) = sheet.to_python(empty_as_none=True), sheet.start or (0, 0)
    with suppress(MergedCellsNotSupported):
        # Only the first cell of a merged range holds its value, which is that of each of its rows.
        for (first, place), (last, _) in sheet.merged_cell_ranges:
            if first >= top and 0 <= place - left < sheet.width:
                for row in rows[first - top + 1 : last - top + 1]:
                    row[place - left] = rows[first - top][place - left]
    if header_row:
        rows = rows[header_row - 1 - top :] if header_row > top else []
    text, typed = {}, {}
    for place in range(sheet.width):
        cells = [row[place] for row in rows]
        numbers = pl.Series([c if type(c) is float else None for c in cells], dtype=pl.Float64)
        others = [None if c is None or type(c) is float else _spelled(c) for c in cells]
        text[key(place)] = as_text(numbers).fill_null(pl.Series(others, dtype=pl.String))
        typed[key(place)] = numbers
    return pl.DataFrame(text), pl.DataFrame(typed)


def _spelled(cell: object) -> str | None:
    """Dates, times and durations are spelt in forms that have one reading."""
    return str(cell).lower() if type(cell) is bool else str(cell) or None


def _values(text: pl.Series, typed: pl.Series) -> pl.Series:
    """A fraction keeps its type, since beside 2,5 its spelling would be read another way."""
    is_whole = (typed == typed.floor()) & (typed.abs() < EXACT_IN_FLOAT)
    if typed.null_count() == text.null_count():
        return typed.cast(pl.Int64) if is_whole.all() else typed
    return mixed(text, typed.set(is_whole, None))


def _check_size(stream: Stream) -> None:
    """The parser lays a sheet out in full, so one far-off cell could exhaust the memory."""
    if not zipfile.is_zipfile(stream.path):
        return
    with zipfile.ZipFile(stream.path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(size, stream.path.stat().st_size, stream.name)
        sheets = [name for name in archive.namelist() if re.match(r"xl/worksheets/.*\.xml$", name)]
        if size > limits.MOST_WORKBOOK_BYTES or any(_too_large(archive, name) for name in sheets):
            raise InputError(
                f"{stream.name} is past the limits for a workbook:"
                f" {limits.megabytes(limits.MOST_WORKBOOK_BYTES)} unpacked, and"
                f" {limits.MOST_SHEET_CELLS:,} cells from A1 to the last filled row and column of"
                " a sheet. Save the table as CSV."
            )


def _too_large(archive: zipfile.ZipFile, sheet: str) -> bool:
    with archive.open(sheet) as file:
        piece = file.read(PIECE)
        declared = _DIMENSION.search(piece)
        if declared and _column(declared[1]) * int(declared[2]) <= limits.MOST_SHEET_CELLS:
            return False
        # Formatting alone widens the declared range, so look at the cells themselves.
        width = height = 0
        while piece:
            if cells := _FILLED_CELL.findall(piece):
                width = max(width, *map(_column, {letters for letters, _ in cells}))
                height = max(height, int(cells[-1][1]))
            piece = file.read(PIECE)
    return width * height > limits.MOST_SHEET_CELLS


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))
