"""The cells that the findings are about, a line each. Only here do raw values leave an audit."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from featureaudit.advice import writing
from featureaudit.config.settings import Settings
from featureaudit.errors import AuditError, InputError
from featureaudit.execution.cluster import workers_at
from featureaudit.execution.workers import Workers
from featureaudit.facts.fact import Fact
from featureaudit.facts.rows import flags_by_finding
from featureaudit.files import protect
from featureaudit.reading import open_table
from featureaudit.reading.staging import Stage
from featureaudit.reading.table import Table, key
from featureaudit.reading.types.numbers import as_text
from featureaudit.result import Finding
from featureaudit.result.formats import ColumnFormat
from featureaudit.rules.flags import Flag, Rows
from featureaudit.rules.subset import rows_where, source_positions
from featureaudit.scanning.first_pass import Placed, placed
from featureaudit.scanning.scan import Scan

FORMATS = (".csv", ".tsv", ".parquet", ".xlsx")
HEADER = {"row": pl.Int64, **dict.fromkeys(("column", "value", "check", "finding"), pl.String)}
Labelled = tuple[str, str, Flag]  # After its check and its finding's id.


@dataclass
class FlaggedRows:
    """Keeps what selects the cells, and none of their values."""

    data: Any = field(repr=False)
    settings: Settings
    output: Path | None = None
    inputs: Sequence[Path] = ()  # Which the output may not replace.
    written: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # The reports are written all the same.
    _flags: list[Labelled] = field(default_factory=list)
    _checksum: str = ""

    def __post_init__(self) -> None:
        if self.output is not None:
            self._refuse_if_redacted()
            writing.check_format(self.output, FORMATS)
            protect(self.inputs, self.output)

    def _refuse_if_redacted(self) -> None:
        if self.settings.redact:
            raise InputError("The flagged rows hold raw values, so --redact rules them out.")

    def __call__(self, scan: Scan, facts: Sequence[Fact], findings: Sequence[Finding]) -> None:
        """For `run_audit` to call while the table is open."""
        self._flags = [(f.check, f.id, flag) for f, flag in flags_by_finding(facts, findings)]
        self._checksum = scan.table.source.checksum()
        if self.output:
            try:
                with closing(Stage()) as stage:
                    parts = self._parts(scan.table.source, scan.table.workers)
                    writing.write(parts, self.output, stage)
                self.written.append(self.output)
            except AuditError as error:
                self.faults.append(str(error))

    def frame(self) -> pl.DataFrame:
        self._refuse_if_redacted()
        with self._reopened() as (table, workers):
            return pl.concat(map(pl.DataFrame, self._parts(table, workers)))

    @contextmanager
    def _reopened(self) -> Iterator[tuple[Table, Workers]]:
        settings = self.settings
        with (
            workers_at(settings.scheduler) as workers,
            open_table(self.data, settings.read_request(), workers) as table,
        ):
            if table.checksum() != self._checksum:
                raise InputError(
                    f"{table.name} has changed since it was audited. Audit it again, with "
                    "flagged_rows=FILE if it does not hold still."
                )
            yield rows_where(table, settings.where, workers), workers

    def _parts(self, table: Table, workers: Workers) -> Iterator[dict[str, pl.Series]]:
        assert table.format
        columns = [(field.name, table.format.columns[field.name]) for field in table.fields]
        keys = [table.position(name, "--key") for name in dict.fromkeys(self.settings.key)]
        work = partial(_lines, self._flags, columns, keys)
        # With nothing flagged, one partition is enough to give the header.
        return workers.map(work, placed(table)[: None if self._flags else 1])


def _lines(
    flags: Sequence[Labelled], columns: list[tuple[str, ColumnFormat]], keys: list[int],
    part: Placed,
) -> dict[str, pl.Series]:  # fmt: skip
    start, partition = part
    reads = sorted({0, *keys, *(at for _, _, flag in flags for at in flag.reads)})
    frame = partition.load(reads)
    rows = Rows(np.arange(start, start + partition.rows), {at: frame[key(at)] for at in reads})

    def spelt(at: int, places: np.ndarray) -> pl.Series:
        cells = writing.as_read(rows.cells[at].gather(places), columns[at][1], to_text=True)
        text = as_text(cells)
        return text.str.replace(r"\.0+$", "") if cells.dtype == pl.Datetime else text

    found = [pl.DataFrame(schema=HEADER)]
    for check, finding, flag in flags:
        places, at = np.flatnonzero(flag(rows)), flag.column
        line = {
            "column": pl.lit(None if at is None else columns[at][0], pl.String),
            "value": pl.lit(None, pl.String) if at is None else spelt(at, places),
            "check": pl.lit(check),
            "finding": pl.lit(finding),
        }
        found.append(pl.DataFrame({"row": places}).with_columns(**line))
    lines = pl.concat(found).sort("row", maintain_order=True).to_dict()
    places = lines["row"].to_numpy()
    lines["row"] = pl.Series(source_positions(part)[places] + 1)
    for at in keys:
        name, column = columns[at]
        cells = writing.as_read(rows.cells[at].gather(places), column, to_text=False)
        lines[writing.spare_name(name, lines)] = cells
    return lines
