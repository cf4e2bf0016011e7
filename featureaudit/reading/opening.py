"""From the user's `data` argument to a source, and from there to a table."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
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
from featureaudit.reading.sources.database import DatabaseFile, database_source, file_engine
from featureaudit.reading.sources.files import needs_this_machine, open_file
from featureaudit.reading.sources.frames import frame_source
from featureaudit.reading.staging import Stage
from featureaudit.reading.table import Table
from featureaudit.reading.text.streams import PIECE, Stream, checksum, spool

_OTHER_SCHEMES = ("ftp", "sftp", "hdfs", "wasb", "wasbs", "file")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@contextmanager
def opened(data: Any, options: ReadOptions, workers: Workers) -> Iterator[Table]:
    with closing(Stage()) as stage, ThreadPoolExecutor(1) as hashing:
        with open_source(data, ReadRequest(**asdict(options)), workers, stage) as source:
            table = assemble(paths.display_name(data), source, options, workers, stage)
        table = replace(table, descriptions=source.descriptions)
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
    if paths.scheme_of(data) in _OTHER_SCHEMES:
        raise InputError(
            f"{name} is not a path, a database, or a URL that starts with s3://, gs://, az:// or"
            " https://. Download the file, and give its path."
        )
    is_path = paths.is_named(data) and not paths.scheme_of(data) and data != paths.STANDARD_INPUT
    if workers.remote and not is_path:
        raise needs_this_machine(name)
    if paths.is_database(data):
        return database_source(data, name, options, stage)
    found = _found(data, name, stage) if paths.is_named(data) else None
    parts = found if isinstance(found, list) else []
    engine = len(parts) == 1 and file_engine(parts[0].stream)
    if workers.remote and (engine or not parts or parts[0].piped):
        raise needs_this_machine(name)
    if engine:
        return database_source(DatabaseFile(engine, parts[0].stream.path), name, options, stage)
    if options.query or options.table:
        raise InputError(f"--query and --table are for databases, and {name} is not one.")
    if isinstance(found, Path):
        return lakes.delta_source(found, name, stage)
    if found is None:
        return frame_source(data, stage)
    source = _files(parts, options, workers, stage)
    files = [part.stream.path for part in parts]
    each = workers.map if workers.remote else map
    return replace(source, checksum=lambda: _combined(each(checksum, files)))


@dataclass(frozen=True)
class _Part:
    """One file of the table."""

    stream: Stream
    folders: Sequence[str] = ()  # Those between the given path and the file.
    piped: bool = False

    @property
    def values(self) -> dict[str, str | None]:
        """What the key=value folders say of its rows."""
        pairs = (map(unquote, name.split("=", 1)) for name in self.folders if "=" in name[1:])
        return {key: None if value == _HIVE_NULL else value for key, value in pairs}


def _found(data: Any, name: str, stage: Stage) -> list[_Part] | Path:
    """The files on this machine, or the folder of a Delta table."""
    if data == paths.STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input.")
        return [_Part(_piped(sys.stdin.buffer, name, stage))]
    if paths.is_remote(data):
        return _downloaded(data, name, stage)
    folder = Path(os.path.expanduser(data))  # noqa: PTH111
    return folder if lakes.is_delta(folder) else list(_local(data, stage))


def _downloaded(url: str, name: str, stage: Stage) -> list[_Part] | Path:
    from featureaudit.reading.sources.remote import remote_at

    remote = remote_at(url)
    if lakes.lists_delta(remote.files):
        return lakes.delta_copy(remote.files, remote.copy, name, stage)
    files = remote.parts()
    return [
        _Part(Stream(copy, file or name), file.split("/")[:-1])
        for file, copy in zip(files, remote.copied(files, stage), strict=True)
    ]


def _local(data: Any, stage: Stage) -> Iterator[_Part]:
    found, given = _paths(data), Path(data).expanduser().parts
    root = os.path.commonpath([path.absolute().parent for path in found])
    for path in found:
        name = str(path.absolute().relative_to(root)).encode(errors="replace").decode()
        folders = [f for at, f in enumerate(path.parent.parts) if given[at : at + 1] != (f,)]
        try:
            with path.open("rb") as file:
                piped = not path.is_file()  # Such as <(command), which can be read only once.
                stream = _piped(file, name, stage) if piped else Stream(path.absolute(), name)
        except OSError as error:
            raise InputError(f"Could not open {path}: {first_line(error)}.") from error
        yield _Part(stream, folders, piped)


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


def _piped(file: IO[bytes], name: str, stage: Stage) -> Stream:
    return Stream(spool(iter(partial(file.read, PIECE), b""), stage), name)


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


def _files(parts: list[_Part], options: ReadRequest, workers: Workers, stage: Stage) -> Source:
    streams = [part.stream for part in parts]
    if workers.remote:
        files = list(workers.map(partial(_described, options=options), streams))
    else:
        files = [open_file(stream, options, stage) for stream in streams]
    tables = list(chain.from_iterable(files))
    if options.sheet and not any(table.is_workbook for table in tables):
        raise InputError(f"--sheet is for workbooks, and {streams[0].name} is not one.")
    chunks = (
        _InFolder(chunk, part.values) if part.values else chunk
        for file, part in zip(files, parts, strict=True)
        for table in file
        for chunk in table.chunks
    )
    notes = [f"Read {len(tables):,} files as one table."] if len(tables) > 1 else []
    notes += [note for table in tables for note in table.notes]
    separator = next((table.separator for table in tables if table.separator), "")
    encoding = next((table.encoding for table in tables if table.encoding), None)
    descriptions = {name: text for table in tables for name, text in table.descriptions.items()}
    return Source(chunks, notes, separator, encoding, descriptions=descriptions)


def _described(stream: Stream, options: ReadRequest) -> list[Source]:
    return [replace(table, chunks=list(table.chunks)) for table in open_file(stream, options, None)]


def _combined(checksums: Iterable[str]) -> str:
    first, *others = checksums
    return hashlib.sha256("".join([first, *others]).encode()).hexdigest() if others else first
