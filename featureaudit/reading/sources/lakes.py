"""Folders whose log says which of their files hold the table: Delta Lake, Iceberg and Hudi."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading.batches import Source, blaming
from featureaudit.reading.sources.frames import collected
from featureaudit.reading.staging import Stage

_DELTA = "a Delta Lake table"
_LOGS = {
    "_delta_log": _DELTA,
    ".hoodie": "an Apache Hudi table",
    "metadata/[v0-9]*.metadata.json*": "an Apache Iceberg table",
}


def is_delta(folder: Path) -> bool:
    return os.path.isdir(folder / "_delta_log")  # noqa: PTH112 - pathlib raises for a long name.


def delta_source(folder: Path, stage: Stage) -> Source:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise InputError(f"{folder} is {_DELTA}. Install featureaudit[delta] to read it.") from None
    with blaming(str(folder), _DELTA, DeltaError):
        table = DeltaTable(folder.resolve())
        rows = pl.scan_delta(table)
    chunks = collected(rows, stage, f"Could not read {folder} as {_DELTA}")
    return Source(chunks, [f"Read version {table.version()} of {_DELTA}."])


def refuse_loose_files(files: Sequence[Path]) -> None:
    """Without the log, files that were deleted or replaced would be read with the others."""
    for folder in dict.fromkeys(above for file in files for above in file.absolute().parents):
        for log, what in _LOGS.items():
            if next(folder.glob(log), None):
                remedy = "Give that folder itself" if what == _DELTA else "Export it to Parquet"
                raise InputError(
                    f"{folder} is {what}, whose files may hold deleted rows. {remedy}."
                )
