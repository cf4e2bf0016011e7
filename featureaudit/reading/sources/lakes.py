"""Folders whose log says which of their files hold the table: Delta Lake, Iceberg and Hudi."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading.batches import Source, blaming, needs_extra
from featureaudit.reading.sources.frames import collected
from featureaudit.reading.staging import Stage

_DELTA = "a Delta Lake table"
LOGS = {
    "_delta_log/*": _DELTA,
    ".hoodie/*": "an Apache Hudi table",
    "metadata/[v0-9]*.metadata.json*": "an Apache Iceberg table",
}
_CHECKPOINT = "_delta_log/_last_checkpoint"
# What a Delta table needs beside its Parquet files. No such name leads out of its folder.
_RECORD = re.compile(
    r"_delta_log/(_sidecars/|(?P<version>\d{20})\.)[\w-][\w.-]*|(\w+/)?deletion_vector_[\w-]+\.bin"
)

Copy = Callable[[Mapping[str, Path]], None]  # Fetches files, by their paths in the table's folder.


def is_delta(folder: Path) -> bool:
    return os.path.isdir(folder / "_delta_log")  # noqa: PTH112 - pathlib raises for a long name.


def lists_delta(names: Iterable[str]) -> bool:
    return any(name.startswith("_delta_log/") for name in names)


def delta_copy(names: Collection[str], copy: Copy, name: str, stage: Stage) -> Path:
    """A local table with the log since the last checkpoint, and only the files that it keeps."""
    with needs_extra("delta", name):
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    folder, since = stage.new_path().resolve(), 0
    with blaming(name, _DELTA, DeltaError, ValueError, KeyError):
        if _CHECKPOINT in names:
            copy({_CHECKPOINT: folder / _CHECKPOINT})
            since = int(json.loads((folder / _CHECKPOINT).read_bytes())["version"])
        records = filter(None, map(_RECORD.fullmatch, names))
        copy({r[0]: folder / r[0] for r in records if int(r["version"] or since) >= since})
        kept = [Path(os.path.normpath(uri)) for uri in DeltaTable(folder).file_uris()]
    copies = {p.relative_to(folder).as_posix(): p for p in kept if p.is_relative_to(folder)}
    if len(copies.keys() & names) < len(set(kept)):
        raise InputError(f"The log of {name} names a file that is not in its folder.")
    copy(copies)
    return folder


def delta_source(folder: Path, name: str, stage: Stage) -> Source:
    with needs_extra("delta", name):
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    with blaming(name, _DELTA, DeltaError):
        table = DeltaTable(folder.resolve())
        rows = pl.scan_delta(table)
    chunks = collected(rows, stage, f"Could not read {name} as {_DELTA}", is_scan=True)
    return Source(chunks, [f"Read version {table.version()} of {_DELTA}."])


def refuse_loose_files(files: Sequence[Path]) -> None:
    folders = dict.fromkeys(above for file in files for above in file.absolute().parents)
    refuse_logs(path.as_posix() for folder in folders for log in LOGS for path in folder.glob(log))


def refuse_logs(nearby: Iterable[str]) -> None:
    """Without the log, files that were deleted or replaced would be read with the others."""
    for path in nearby:
        for log, what in LOGS.items():
            if PurePosixPath(path).match(log):
                remedy = "Give that folder itself" if what == _DELTA else "Export it to Parquet"
                folder = path.rsplit("/", 2)[0]
                raise InputError(
                    f"{folder} is {what}, whose files may hold deleted rows. {remedy}."
                )
