"""From a source's chunks to a typed table, parsing each chunk once where that is enough."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError, unknown_column
from featureaudit.execution.workers import Workers
from featureaudit.phrasing import listed
from featureaudit.reading import limits, notes
from featureaudit.reading.batches import Chunk, Source
from featureaudit.reading.naming import with_names_in
from featureaudit.reading.partitions import RemotePartition, Schema, StagedPartition, join_small
from featureaudit.reading.staging import Held, Stage
from featureaudit.reading.table import Field, Partition, Table
from featureaudit.reading.types import requests
from featureaudit.reading.types.candidates import Cells, TypeCandidates
from featureaudit.reading.types.inference import Conventions, convert, infer_format, is_compatible
from featureaudit.result.formats import ColumnFormat, TableFormat


@dataclass
class _Examined:
    chunk: Chunk
    rows: int
    file: str
    names: list[str]
    unnamed: frozenset[str]
    tallies: Counter[str]
    candidates: dict[str, TypeCandidates] = field(default_factory=dict)
    # For each staged column, its format and the spellings of missing that it met.
    assumed: dict[str, tuple[ColumnFormat, frozenset[str]]] = field(default_factory=dict)
    held: Held | None = None
    size: int = 0
    digest: bytes = b""


def assemble(
    name: str, source: Source, options: ReadOptions, workers: Workers, stage: Stage
) -> Table:
    examine = partial(
        _examine,
        options=options,
        separator=source.separator,
        stage=None if workers.remote else stage,
        hashed=source.checksum is None,
    )
    parts, candidates = _gather(workers.map(examine, source.chunks), name)
    remarks = source.notes + compare_files({p.file: set(p.names) - p.unnamed for p in parts})
    known = dict.fromkeys(column for part in parts for column in part.names)
    options = with_names_in(options, known)
    candidates = _wanted(candidates, known, parts, options, name)
    conventions = Conventions.of(candidates.values(), options, source.separator)
    formats = {
        column: infer_format(found, options.kinds.get(column), options, conventions)
        for column, found in candidates.items()
    }
    requests.check_met(formats, candidates, options, [part.chunk for part in parts])
    schema = Schema(tuple(formats), formats, options)
    remarks += notes.on_rows(sum((part.tallies for part in parts), Counter()))
    remarks += notes.on_columns(formats, candidates, options)
    parts = [part for part in parts if part.rows]
    partitions: Iterable[Partition]
    if workers.remote:
        partitions = [RemotePartition(part.rows, schema, part.chunk) for part in parts]
    else:
        partitions = workers.map(partial(_correct, schema=schema, stage=stage), parts)
    sized = list(zip(partitions, (part.size for part in parts), strict=True))
    values_digest = hashlib.sha256(b"".join(part.digest for part in parts)).hexdigest()
    return Table(
        name,
        tuple(_field(column, found) for column, found in formats.items()),
        tuple(join_small(sized, len(formats))),
        tuple(dict.fromkeys(remarks)),
        source.checksum or (lambda: values_digest),
        TableFormat(columns=formats, encoding=source.encoding),
        excluded=options.exclude,
        size=sum(part.size for part in parts),
    )


def _field(name: str, found: ColumnFormat) -> Field:
    spellings, guessed = found.booleans or Field.spellings, found.guessed and bool(found.dates)
    return Field(name, found.storage, spellings, guessed, found.duration)


def _examine(
    chunk: Chunk, options: ReadOptions, separator: str, stage: Stage | None, hashed: bool
) -> _Examined:
    batch = chunk.read()
    names = list(batch.columns)
    options = with_names_in(options, batch.columns)
    part = _Examined(chunk, batch.rows, batch.file, names, batch.unnamed, batch.tallies.copy())
    conventions, excluded = Conventions(options.decimal, None, separator), set(options.exclude)
    typed, digest = {}, hashlib.sha256()
    for name in names:
        raw = batch.columns.pop(name)  # Frees each column's text as soon as it is converted.
        if name in excluded:
            continue
        cells = Cells(name, raw, options)
        part.candidates[name] = cells.candidates
        part.tallies["missing"] += cells.declared_missing
        assumed = infer_format(cells.candidates, options.kinds.get(name), options, conventions)
        values = convert(cells, assumed)
        part.size += int(values.estimated_size())
        if hashed:
            digest.update(name.encode() + _content(values))
        if stage:
            part.assumed[name] = assumed, frozenset(cells.candidates.missing)
            typed[name] = values.rechunk()
    part.held, part.digest = stage.hold(typed) if stage else None, digest.digest()
    return part


def _content(values: pl.Series) -> bytes:
    """Bytes that depend on the values alone, not on the version of a library."""
    if values.null_count() == len(values):
        return b"%d" % len(values)
    if values.dtype == pl.String:
        return values.fill_null("\x1e").str.join("\x1f").item().encode()
    if not values.null_count():
        return values.to_numpy().tobytes()
    return values.is_null().to_numpy().tobytes() + values.drop_nulls().to_numpy().tobytes()


def _gather(
    examined: Iterable[_Examined], name: str
) -> tuple[list[_Examined], dict[str, TypeCandidates]]:
    parts: list[_Examined] = []
    merged: dict[str, TypeCandidates] = {}
    for part in examined:
        for column, found in part.candidates.items():
            merged[column] = merged[column].merge(found) if column in merged else found
        limits.check_columns(len(merged), name)
        part.candidates = {}
        parts.append(part)
    if not any(part.rows for part in parts):
        raise InputError(f"{name} has no rows.")
    return parts, merged


def compare_files(columns: dict[str, set[str]]) -> list[str]:
    """Files that share few columns are different tables; others get the columns that they lack."""
    first = next(iter(columns), "")
    uneven: set[str] = set()
    for file, names in columns.items():
        differing = names ^ columns[first]
        if len(differing) > len(names & columns[first]):
            raise InputError(
                f"{first} and {file} are not parts of one table: only one of them has"
                f" {listed([repr(name) for name in sorted(differing)])}. Name one file, or a"
                " pattern that matches the parts of one table."
            )
        uneven |= differing
    return notes.on_uneven_files(sorted(uneven))


def _wanted(
    candidates: dict[str, TypeCandidates],
    known: Collection[str],
    parts: list[_Examined],
    options: ReadOptions,
    name: str,
) -> dict[str, TypeCandidates]:
    """Without the empty, unnamed columns that spare separators make."""
    for option, columns in (("--exclude", options.exclude), ("--kind", options.kinds)):
        for column in columns:
            if column not in known:
                raise unknown_column(column, option, known)
    unnamed = frozenset().union(*(part.unnamed for part in parts))
    wanted = {
        column: found
        for column, found in candidates.items()
        if found.forms is not None or column not in unnamed
    }
    if not wanted:
        raise InputError(f"{name} has no columns{' left after --exclude' * bool(options.exclude)}.")
    return wanted


def _correct(part: _Examined, schema: Schema, stage: Stage) -> Partition:
    stale = []
    for name, (assumed, missing) in part.assumed.items():
        final = schema.formats.get(name)
        if final and not is_compatible(assumed, final, missing):
            stale.append(name)
    assert part.held is not None
    corrected = stage.hold(schema.converted(part.chunk, stale) if stale else {})
    return StagedPartition(part.rows, schema, part.held, corrected)
