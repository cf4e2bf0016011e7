"""Writing a table part by part, in the format that the file's name asks for."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from featureaudit.errors import InputError
from featureaudit.files import replacing
from featureaudit.phrasing import listed
from featureaudit.reading.batches import first_line
from featureaudit.reading.staging import Stage, no_room
from featureaudit.reading.table import key
from featureaudit.reading.types import dates, numbers
from featureaudit.reading.types.values import simplified
from featureaudit.result.formats import ColumnFormat

SEPARATORS = {".csv": ",", ".tsv": "\t"}
FORMATS = (*SEPARATORS, ".parquet", ".arrow", ".feather", ".ipc")
SHEET_ROWS = 1_048_575  # Below the header. Further rows go on further sheets.
_FORMULA = r"^\s*[=+@-]+[^=+@-]"  # Signs alone, such as the grade ++, run nothing.


@dataclass
class Written:
    rows: int = 0
    columns: int = 0
    formulas: int = 0  # Cells and names that were kept from running.


def check_format(output: Path, known: Sequence[str] = FORMATS) -> None:
    if output.suffix.lower() not in known:
        formats = listed(known, joint="or")
        raise InputError(f"The name {output} must end in {formats}, which picks the format.")


def is_text(output: Path) -> bool:
    return output.suffix.lower() in SEPARATORS


def spare_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def as_read(values: pl.Series, column: ColumnFormat, to_text: bool) -> pl.Series:
    """Undo what reading did to the look of a column: dates stay dates, and yes stays yes."""
    if values.dtype == pl.Datetime and column.whole_days and dates.are_whole_days(values):
        return values.cast(pl.Date)
    if values.dtype == pl.Boolean and column.booleans and to_text:
        return pl.Series(column.booleans).gather(values.cast(pl.UInt32))
    return values


def write(parts: Iterable[Mapping[str, pl.Series]], output: Path, stage: Stage) -> Written:
    """The parts wait on disk, since a late one may bring a new column or a wider type."""
    written, suffix = Written(), output.suffix.lower()
    if suffix == ".xlsx":
        return _workbook(parts, output, stage)
    keys: dict[str, str] = {}
    scans = []
    for part in parts:
        frame = pl.DataFrame(
            {
                keys.setdefault(name, key(len(keys))): _cells(values, written)
                if is_text(output)
                else values
                for name, values in part.items()
            }
        )
        path = stage.new_path()
        try:
            frame.write_ipc(path, compression="lz4")
        except (OSError, pl.exceptions.ComputeError) as error:
            raise no_room(error) from error
        scans.append(pl.scan_ipc(path, glob=False, hive_partitioning=False))
        written.rows += frame.height
    written.columns = len(keys)
    try:
        whole = pl.concat(scans, how="diagonal_relaxed")
        whole.collect_schema()
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"A column changes its type within the table: {first_line(error)}."
        ) from error
    with replacing(output) as scratch, scratch.open("wb") as file:
        if separator := SEPARATORS.get(suffix):
            names = _cells(pl.Series(list(keys)), written)
            header = pl.DataFrame([names.to_list()], orient="row")
            file.write(header.write_csv(include_header=False, separator=separator).encode())
            file.flush()
            whole.sink_csv(
                file,
                include_header=False,
                separator=separator,
                datetime_format="%Y-%m-%d %H:%M:%S%.f",
                # A row of one empty cell would be a blank line, which readers skip.
                null_value='""' if len(keys) == 1 else "",
            )
        else:
            whole = whole.select(pl.col(inner).alias(name) for name, inner in keys.items())
            (whole.sink_parquet if suffix == ".parquet" else whole.sink_ipc)(file)
    return written


def _workbook(parts: Iterable[Mapping[str, pl.Series]], output: Path, stage: Stage) -> Written:
    """Every cell but a row's number is written as text, so none is run, rounded or made a date."""
    from xlsxwriter import Workbook

    written, sheet = Written(), None
    with replacing(output) as scratch, scratch.open("wb") as file:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": stage.new_path().parent}
        with Workbook(file, options) as book:
            for part in parts:
                rows = zip(*map(numbers.as_text, part.values()), strict=True)
                sheet = sheet or _sheet(book, list(part))
                for number, *cells in rows:
                    if written.rows and not written.rows % SHEET_ROWS:
                        sheet = _sheet(book, list(part))
                    line = written.rows % SHEET_ROWS + 1
                    sheet.write_number(line, 0, int(number))
                    for place, cell in enumerate(cells, 1):
                        if cell is not None:
                            sheet.write_string(line, place, cell)
                    written.rows += 1
    return written


def _sheet(book: Any, names: list[str]) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(1, len(names), 24)
    for place, name in enumerate(names):
        sheet.write_string(0, place, name)
    return sheet


def _cells(values: pl.Series, written: Written) -> pl.Series:
    """Fit for a text file: an apostrophe keeps a spreadsheet from running a label."""
    if not (values.dtype.is_numeric() or values.dtype in (pl.Date, pl.Datetime)):
        values = simplified(values)
    if values.dtype != pl.String or not (runs := values.str.contains(_FORMULA)).any():
        return values
    runs = (runs & ~numbers.are_numbers(values.str.strip_chars())).fill_null(False)
    written.formulas += int(runs.sum())
    return ("'" + values).zip_with(runs, values)
