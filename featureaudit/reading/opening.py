"""From the user's `data` argument to a source, and from there to a table."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import polars as pl
from msgspec.structs import asdict

from featureaudit.config.settings import ReadOptions, ReadRequest
from featureaudit.errors import InputError, did_you_mean
from featureaudit.execution.workers import Workers
from featureaudit.reading.assembling import assemble
from featureaudit.reading.batches import Batch, Chunk, Source, first_line
from featureaudit.reading.sources import lakes, paths
from featureaudit.reading.sources.database import database_source
from featureaudit.reading.sources.files import SQLITE_MAGIC, needs_this_machine, open_file
from featureaudit.reading.sources.frames import frame_source
from featureaudit.reading.staging import Stage
from featureaudit.reading.table import Table
from featureaudit.reading.text.streams import PIECE, Stream, checksum, spool

_WEB_SCHEMES = ("http", "https", "ftp", "s3", "s3a", "gs", "az", "abfs", "abfss", "hdfs", "file")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@contextmanager
def opened(data: Any, options: ReadOptions, workers: Workers) -> Iterator[Table]:
    with closing(Stage()) as stage, ThreadPoolExecutor(1) as hashing:
        with open_source(data, ReadRequest(**asdict(options)), workers, stage) as source:
            table = assemble(paths.display_name(data), source, options, workers, stage)
        del source
        files = tuple(map(paths.path_hash, paths.files_of([data])))
        # Parsing keeps every core busy; the steps that follow leave room for the checksum.
        yield replace(table, checksum=hashing.submit(table.checksum).result, files=files)


@contextmanager
def open_source(
    data: Any, options: ReadRequest, workers: Workers, stage: Stage
) -> Iterator[Source]:
    """The rows of `data`, named but not yet typed."""
    source = _source(data, options, workers, stage)
    try:
        yield source
    finally:
        getattr(source.chunks, "close", lambda: None)()


def _source(data: Any, options: ReadRequest, workers: Workers, stage: Stage) -> Source:
    name = paths.display_name(data)
    if paths.is_database(data) and data.partition(":")[0].lower() in _WEB_SCHEMES:
        raise InputError(
            f"{name} is not a path or a database. Download the file, and give its path."
        )
    is_path = paths.is_named(data) and not paths.is_database(data)
    is_delta = is_path and lakes.is_delta(Path(os.path.expanduser(data)))  # noqa: PTH111
    found = _paths(data) if is_path and not is_delta and data != paths.STANDARD_INPUT else []
    is_sqlite = len(found) == 1 and found[0].is_file() and _head(found[0]) == SQLITE_MAGIC
    if workers.remote and (is_sqlite or not found or not found[0].is_file()):
        raise needs_this_machine(name)
    if is_sqlite or paths.is_database(data):
        return database_source(found[0] if is_sqlite else data, options, stage)
    if options.query or options.table:
        raise InputError(f"--query and --table are for databases, and {name} is not one.")
    if is_delta:
        return lakes.delta_source(Path(data).expanduser(), stage)
    if not is_path:
        return frame_source(data, stage)
    if not found:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input.")
        streams = [_piped(sys.stdin.buffer, name, stage)]
    else:
        streams = _streams(found, stage)
    source = _files(streams, _folder_values(data, found), options, workers, stage)
    files = [stream.path for stream in streams]
    each = workers.map if workers.remote else map
    return replace(source, checksum=lambda: _combined(each(checksum, files)))


def _paths(data: Any) -> list[Path]:
    if not os.fspath(data):
        raise InputError("The path of the data is empty.")
    path = Path(data)
    if found := paths.input_paths(path):
        if found != [path.expanduser()]:
            lakes.refuse_loose_files(found)
        return found
    names: list[str] = []
    with suppress(OSError, ValueError):
        if path.is_dir():
            lakes.refuse_loose_files([path / "*"])
            raise InputError(f"The folder {path} holds no CSV, Parquet, Arrow, Excel or JSON file.")
        names = [other.name for other in islice(path.parent.iterdir(), 2000)]
    if paths.may_hold_password(str(path)):
        raise InputError("There is no such file. A database URL starts like postgresql://.")
    raise InputError(f"There is no file {path}.{did_you_mean(path.name, names)}")


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(len(SQLITE_MAGIC))
    except OSError as error:
        raise InputError(f"Could not open {path}: {first_line(error)}.") from error


def _piped(file: IO[bytes], name: str, stage: Stage) -> Stream:
    return Stream(spool(iter(partial(file.read, PIECE), b""), stage), name)


def _streams(found: list[Path], stage: Stage) -> list[Stream]:
    streams = []
    root = os.path.commonpath([path.absolute().parent for path in found])
    for path in found:
        name = str(path.absolute().relative_to(root)).encode(errors="replace").decode()
        if path.is_file():
            streams.append(Stream(path.absolute(), name))
            continue
        try:
            with path.open("rb") as pipe:  # Such as <(command), which can be read only once.
                streams.append(_piped(pipe, name, stage))
        except OSError as error:
            raise InputError(f"Could not open {path}: {first_line(error)}.") from error
    return streams


def _folder_values(data: Any, found: list[Path]) -> list[dict[str, str | None]]:
    """For each file, what the key=value folders below the given path say of its rows."""
    if not found or found == [Path(data).expanduser()]:
        return [{}]
    given = Path(data).expanduser().parts
    values = []
    for path in found:
        folders = [
            part for at, part in enumerate(path.parent.parts) if given[at : at + 1] != (part,)
        ]
        pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder[1:])
        values.append({key: None if value == _HIVE_NULL else value for key, value in pairs})
    return values


@dataclass(frozen=True)
class _InFolder:
    chunk: Chunk
    values: dict[str, str | None]

    def read(self) -> Batch:
        batch = self.chunk.read()
        rows = batch.rows
        for name, value in self.values.items():
            batch.columns.setdefault(name, pl.repeat(value, rows, dtype=pl.String, eager=True))
        return batch


def _files(
    streams: list[Stream],
    folder_values: list[dict[str, str | None]],
    options: ReadRequest,
    workers: Workers,
    stage: Stage,
) -> Source:
    if workers.remote:
        files = list(workers.map(partial(_described, options=options), streams))
    else:
        files = [open_file(stream, options, stage) for stream in streams]
    tables = list(chain.from_iterable(files))
    if options.sheet and not any(table.is_workbook for table in tables):
        raise InputError(f"--sheet is for workbooks, and {streams[0].name} is not one.")
    chunks = (
        _InFolder(chunk, values) if values else chunk
        for file, values in zip(files, folder_values, strict=True)
        for table in file
        for chunk in table.chunks
    )
    notes = [f"Read {len(tables):,} files as one table."] if len(tables) > 1 else []
    notes += [note for table in tables for note in table.notes]
    separator = next((table.separator for table in tables if table.separator), "")
    return Source(chunks, notes, separator, next((t.encoding for t in tables if t.encoding), None))


def _described(stream: Stream, options: ReadRequest) -> list[Source]:
    return [replace(table, chunks=list(table.chunks)) for table in open_file(stream, options, None)]


def _combined(checksums: Iterable[str]) -> str:
    first, *others = checksums
    return hashlib.sha256("".join([first, *others]).encode()).hexdigest() if others else first
