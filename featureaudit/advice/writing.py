"""Writing a table part by part, in the format that the file's name asks for."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from featureaudit.errors import InputError
from featureaudit.files import replacing
from featureaudit.phrasing import listed
from featureaudit.reading.table import Field, Table

SEPARATORS = {".csv": ",", ".tsv": "\t"}
FORMATS = (*SEPARATORS, ".parquet", ".arrow", ".feather", ".ipc")


def check_format(output: Path) -> None:
    if output.suffix.lower() not in FORMATS:
        formats = listed(FORMATS, joint="or")
        raise InputError(f"The name {output} must end in {formats}, which picks the format.")


def is_text(output: Path) -> bool:
    return output.suffix.lower() in SEPARATORS


def whole_days(table: Table, positions: list[int]) -> set[str]:
    """The columns of dates that have no time of day on any row."""
    days = [position for position in positions if table.fields[position].storage == "datetime"]
    for partition in table.partitions:
        loaded = zip(days, partition.load(days) if days else (), strict=True)
        days = [place for place, values in loaded if (values.dt.truncate("1d") == values).all()]
    return {table.fields[position].name for position in days}


def as_read(values: pl.Series, field: Field, whole_days: bool, to_text: bool) -> pl.Series:
    """Undo what reading did to the look of a column: dates stay dates, and yes stays yes."""
    if values.dtype == pl.Datetime and whole_days:
        return values.cast(pl.Date)
    if values.dtype == pl.Boolean and to_text:
        return pl.Series(field.spellings).gather(values.cast(pl.UInt32))
    return values


def write(parts: Iterable[pl.DataFrame], output: Path) -> int:
    """Write the parts one after another, and return the number of columns."""
    suffix, width = output.suffix.lower(), 0
    with replacing(output) as scratch:
        if suffix in SEPARATORS:
            with scratch.open("wb") as file:
                for part in parts:
                    part.write_csv(
                        file,
                        include_header=not width,
                        separator=SEPARATORS[suffix],
                        datetime_format="%Y-%m-%d %H:%M:%S%.f",
                        # A row of one empty cell would be a blank line, which readers skip.
                        null_value='""' if part.width == 1 else "",
                    )
                    width = part.width
            return width
        with tempfile.TemporaryDirectory(prefix="featureaudit-") as folder:
            paths = []
            for place, part in enumerate(parts):
                paths.append(Path(folder) / str(place))
                part.write_ipc(paths[-1], compression="lz4")
                width = part.width
            whole = pl.scan_ipc(paths, glob=False, hive_partitioning=False)
            with scratch.open("wb") as file:
                (whole.sink_parquet if suffix == ".parquet" else whole.sink_ipc)(file)
    return width
