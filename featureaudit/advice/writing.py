"""Writing a table part by part, in the format that the file's name asks for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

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
_FORMULA = r"^\s*[=+@-]+[^=+@-]"  # Signs alone, such as the grade ++, run nothing.


@dataclass
class Written:
    rows: int = 0
    columns: int = 0
    formulas: int = 0  # Cells and names that were kept from running.


def check_format(output: Path) -> None:
    if output.suffix.lower() not in FORMATS:
        formats = listed(FORMATS, joint="or")
        raise InputError(f"The name {output} must end in {formats}, which picks the format.")


def is_text(output: Path) -> bool:
    return output.suffix.lower() in SEPARATORS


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


def _cells(values: pl.Series, written: Written) -> pl.Series:
    """Fit for a text file: an apostrophe keeps a spreadsheet from running a label."""
    if not (values.dtype.is_numeric() or values.dtype in (pl.Date, pl.Datetime)):
        values = simplified(values)
    if values.dtype != pl.String or not (runs := values.str.contains(_FORMULA)).any():
        return values
    runs = (runs & ~numbers.are_numbers(values.str.strip_chars())).fill_null(False)
    written.formulas += int(runs.sum())
    return ("'" + values).zip_with(runs, values)
