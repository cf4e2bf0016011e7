"""A table left as its source holds it, for a caller that knows the formats of its columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from featureaudit.config.settings import ReadOptions, ReadRequest
from featureaudit.errors import InputError, unknown_column
from featureaudit.execution.workers import Threads
from featureaudit.reading import notes
from featureaudit.reading.assembling import assemble, compare_files
from featureaudit.reading.batches import Source
from featureaudit.reading.naming import with_names_in
from featureaudit.reading.opening import open_source
from featureaudit.reading.sources.paths import display_name
from featureaudit.reading.staging import Stage
from featureaudit.reading.table import Table
from featureaudit.reading.types.spellings import PADDING


@dataclass(frozen=True)
class RawTable:
    name: str
    names: list[str]
    notes: list[str]  # On rows that were skipped or incomplete.
    source: Source
    stage: Stage

    @classmethod
    def of(cls, data: Any, options: ReadRequest, stage: Stage) -> "RawTable":
        name, names, tallies = display_name(data), dict[str, None](), Counter[str]()
        files: dict[str, set[str]] = {}
        chunks, rows = [], 0
        with open_source(data, options, Threads(), stage) as source:
            for chunk, batch in Threads().map(lambda c: (c, c.read()), source.chunks):
                files[batch.file] = batch.columns.keys() - batch.unnamed
                tallies += batch.tallies
                spare = {
                    n for n in batch.unnamed - {*options.expected} if _is_blank(batch.columns[n])
                }
                names |= dict.fromkeys(n for n in batch.columns if n not in spare)
                chunks.append(chunk)
                rows += batch.rows
        if not rows:
            raise InputError(f"{name} has no rows.")
        excluded = with_names_in(options, names).exclude
        for column in excluded:
            if column not in names:
                raise unknown_column(column, "--exclude", names)
        skipped = [note for note in source.notes if note.startswith("Skipped")]
        return cls(
            name,
            [column for column in names if column not in excluded],
            [*skipped, *notes.on_rows(tallies), *compare_files(files)],
            replace(source, chunks=chunks),
            stage,
        )

    def parts(self) -> Iterator[tuple[int, dict[str, pl.Series]]]:
        """Every column of each run of rows, after the number of rows before it."""
        before = 0
        for batch in Threads().map(lambda chunk: chunk.read(), self.source.chunks):
            absent = pl.repeat(None, batch.rows, eager=True)
            yield before, {name: batch.columns.get(name, absent) for name in self.names}
            before += batch.rows

    def typed(self, options: ReadOptions) -> Table:
        """With formats inferred from these rows."""
        return assemble(self.name, self.source, options, Threads(), self.stage)


def _is_blank(text: pl.Series) -> bool:
    return text.dtype == pl.String and not text.str.strip_chars(PADDING).str.len_bytes().sum()
