"""One sheet of a workbook, read as text so that no late or odd cell is lost."""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from typing import Any

import polars as pl

from featureaudit.errors import InputError, did_you_mean
from featureaudit.phrasing import listed
from featureaudit.reading import limits, margins
from featureaudit.reading.batches import Batch, Chunk, blaming
from featureaudit.reading.layout import HEAD_ROWS, Layout, find_layout
from featureaudit.reading.spellings import tidy
from featureaudit.reading.streams import DAMAGE, PIECE, Stream

_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)([0-9]+)"[^>/]*>')
# A spreadsheet has no type for a time of day: it is a moment on day zero.
_DAY_ZERO = r"^1899-12-3[01] "


@dataclass(frozen=True)
class _Rows:
    frame: pl.DataFrame
    layout: Layout
    file: str
    tallies: Counter[str]

    def read(self) -> Batch:
        columns = dict(zip(self.layout.names, self.frame.get_columns(), strict=True))
        return Batch(columns, self.file, self.layout.unnamed, self.tallies)


def sheet_chunks(stream: Stream, asked: str | None) -> tuple[list[Chunk], list[str]]:
    import fastexcel

    with blaming(stream.name, "a workbook", fastexcel.FastExcelError, ValueError, *DAMAGE):
        _check_size(stream)
        book = fastexcel.read_excel(stream.path.read_bytes())
        sheet = _chosen(book, asked, stream.name)
        frame = _cells(book, sheet)
    head = [[cell or "" for cell in row] for row in frame.head(HEAD_ROWS).iter_rows()]
    if not any(tidy(cell) for row in head for cell in row):
        raise InputError(f"Sheet {sheet.name!r} of {stream.name} has no rows.")
    layout, tallies = find_layout(head), Counter[str]()
    frame = frame.slice(layout.first_row)
    frame = frame.head(margins.table_end(frame, tallies))
    frame = margins.without_filler(frame, layout.header, tallies)
    others = [repr(name) for name in book.sheet_names if name != sheet.name]
    note = f"Read sheet {sheet.name!r}" + (f", not {listed(others)} (--sheet)." if others else ".")
    slices = frame.iter_slices(limits.partition_rows(frame.width))
    return [
        _Rows(rows, layout, stream.name, Counter() if at else tallies)
        for at, rows in enumerate(slices)
    ], [note, *layout.notes]


def _load(book: Any, name: str, kind: str) -> Any:
    return book.load_sheet(name, header_row=None, dtypes=kind)


def _chosen(book: Any, asked: str | None, file: str) -> Any:
    """The sheet asked for by name or number; else the first, unless it is only a cover."""
    names = book.sheet_names
    if asked is None:
        sheets = [_load(book, name, "string") for name in names]
        shown = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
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
    return _load(book, name, "string")


def _cells(book: Any, sheet: Any) -> pl.DataFrame:
    if not sheet.height:
        return pl.DataFrame()
    text = sheet.to_polars()
    exact = _load(book, sheet.name, "float").to_polars()
    cell, number = pl.col("cell"), pl.col("number")
    # As text, numbers come rounded to nine decimals, and dates with a time that nobody typed.
    rounded = cell.cast(pl.Float64, strict=False) != number
    restored = pl.when(rounded).then(number.cast(pl.String)).otherwise(cell)
    restored = restored.str.replace(_DAY_ZERO, "").str.replace(r"^([0-9-]{10}) 00:00:00$", "$1")
    return pl.DataFrame(
        {
            name: pl.DataFrame({"cell": text[name], "number": exact[name]})
            .select(restored)
            .to_series()
            for name in text.columns
        }
    )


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
