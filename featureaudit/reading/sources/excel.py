"""One sheet of a workbook, read cell by cell so that no late or odd one is lost."""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from typing import Any

import polars as pl

from featureaudit.config.settings import ReadRequest
from featureaudit.errors import InputError, did_you_mean
from featureaudit.phrasing import listed
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, Chunk, blaming
from featureaudit.reading.table import key
from featureaudit.reading.text import margins
from featureaudit.reading.text.layout import HEAD_ROWS, Layout, check_header_row, find_layout
from featureaudit.reading.text.streams import DAMAGE, PIECE, Stream
from featureaudit.reading.types.spellings import tidy
from featureaudit.reading.types.values import mixed

_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)([0-9]+)"[^>/]*>')
# A spreadsheet has no type for a time of day: it is a moment on day zero.
_DAY_ZERO = r"^1899-12-3[01] "
# Beside such text, a typed number would not be read back from its spelling.
_MISLEADING = r"^[^\pL]*(?:[0-9],[0-9]|\.[0-9]*0$|\.[0-9]{3}\.|[0-9]{17})|[0-9],[0-9]+ ?\pL{1,4}$"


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
    import fastexcel

    with blaming(stream.name, "a workbook", fastexcel.FastExcelError, ValueError, *DAMAGE):
        _check_size(stream)
        book = fastexcel.read_excel(stream.path.read_bytes())
        sheet = _chosen(book, options.sheet, stream.name)
        skipped = options.header_row and options.header_row - 1
        frame, typed = _cells(
            book, sheet, skipped, options.decimal == "," or bool(options.expected)
        )
    head = [[cell or "" for cell in row] for row in frame.head(HEAD_ROWS).iter_rows()]
    check_header_row(head, options, stream.name)
    if not any(tidy(cell) for row in head for cell in row):
        raise InputError(f"Sheet {sheet.name!r} of {stream.name} has no rows.")
    layout, tallies = find_layout(head, options), Counter[str]()
    frame = frame.slice(layout.first_row)
    frame = frame.head(margins.table_end(frame, tallies))
    filler = margins.filler_rows(frame, layout.header, tallies)
    if typed is not None:
        pairs = zip(frame, typed.slice(layout.first_row, frame.height), strict=True)
        frame = pl.DataFrame({text.name: mixed(text, numbers) for text, numbers in pairs})
    frame = margins.without_rows(frame, filler)
    others = [repr(name) for name in book.sheet_names if name != sheet.name]
    note = f"Read sheet {sheet.name!r}" + (f", not {listed(others)} (--sheet)." if others else ".")
    slices = frame.iter_slices(limits.partition_rows(frame.width))
    return [
        _Rows(rows, layout, stream.name, Counter() if at else tallies)
        for at, rows in enumerate(slices)
    ], [note, *layout.notes]


def _load(book: Any, name: str, kind: str, skipped: int | None = None) -> Any:
    """By default, from the first row that is not blank."""
    return book.load_sheet(name, header_row=None, skip_rows=skipped, dtypes=kind)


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


def _cells(
    book: Any, sheet: Any, skipped: int | None, always_typed: bool
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """Every cell as text and, where that could matter, those that are typed as fractions."""

    def loaded(kind: str) -> pl.DataFrame:
        return _load(book, sheet.name, kind, None if skipped is None else 0).to_polars()[skipped:]

    if not sheet.height:
        return pl.DataFrame(), None
    text, exact = sheet.to_polars() if skipped is None else loaded("string"), loaded("float")
    cell, number = pl.col("cell"), pl.col("number")
    # As text, numbers come rounded to nine decimals, and dates with a time that nobody typed.
    rounded = cell.cast(pl.Float64, strict=False) != number
    restored = pl.when(rounded).then(number.cast(pl.String)).otherwise(cell)
    restored = restored.str.replace(_DAY_ZERO, "").str.replace(r"^([0-9-]{10}) 00:00:00$", "$1")
    text = _by_column(restored, cell=text, number=exact)
    if not (always_typed or any(values.str.contains(_MISLEADING).any() for values in text)):
        return text, None
    # Text is parsed when loaded as floats, but not as booleans. Each load parses the sheet again.
    is_fraction = (number != number.floor()) | (number.abs() >= 2.0**63)
    fractions = pl.when(pl.col("flag").is_not_null() & is_fraction).then(number)
    return text, _by_column(fractions, flag=loaded("boolean"), number=exact)


def _by_column(work: pl.Expr, **frames: pl.DataFrame) -> pl.DataFrame:
    """`work` for each column of the sheet, over its versions in the named frames."""
    sets = (dict(zip(frames, same, strict=True)) for same in zip(*frames.values(), strict=True))
    return pl.DataFrame(
        {key(at): pl.DataFrame(same).select(work).to_series() for at, same in enumerate(sets)}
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
