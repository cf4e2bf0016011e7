"""New rows, read as the audit read its own."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import polars as pl
from msgspec.structs import replace

from featureaudit.config.settings import Kind, ReadOptions
from featureaudit.errors import InputError
from featureaudit.phrasing import listed
from featureaudit.reading.table import Table
from featureaudit.reading.types import dates
from featureaudit.reading.types.conforming import conformed, expectation
from featureaudit.reading.types.spellings import MISSING
from featureaudit.reading.types.values import simplified, without_missing
from featureaudit.result import Audit
from featureaudit.result.formats import ColumnFormat

_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Reader:
    formats: Mapping[str, ColumnFormat]
    hidden: frozenset[str]
    remedy: str
    missing: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        audit: Audit,
        names: Collection[str],
        given: ReadOptions,
        infer: Callable[[ReadOptions], Table],
        remedy: str,
    ) -> "Reader":
        """For the named columns. `infer` types the new table, where the audit can't say how."""
        missing = (*audit.provenance.settings.reading.missing, *given.missing)
        given = replace(given, missing=missing)
        stored = (
            audit.dataset.format.columns
            if audit.dataset.format
            else _legacy(audit, names, given, infer)
        )
        formats = {name: _overridden(stored[name], given) for name in names if name in stored}
        if given.kinds:
            inferred = infer(given).format
            assert inferred
            formats |= {
                name: inferred.columns[name] for name in given.kinds.keys() & inferred.columns
            }
        hidden = frozenset(column.name for column in audit.columns if column.hidden)
        return cls(formats, hidden, remedy, missing)

    def read(self, name: str, raw: pl.Series, rows_before: int = 0) -> pl.Series:
        values, misfits = conformed(without_missing(raw, self.missing), self.formats[name])
        if not misfits.any():
            return values
        at = misfits.arg_true()[0]
        value = str(simplified(raw)[at])[:_LONGEST_QUOTE]
        raise InputError(
            f"Row {rows_before + at + 1:,} of column {name!r} doesn't fit how the audit read it: "
            f"{'the value' if name in self.hidden else repr(value)} is not "
            f"{expectation(self.formats[name])}. {self.remedy}"
        )


def _overridden(column: ColumnFormat, given: ReadOptions) -> ColumnFormat:
    if given.decimal and column.storage in ("integer", "float"):
        return replace(column, decimal=given.decimal)
    if given.date_format and column.dates:
        # Dates in another layout must not be read in another order.
        return replace(
            column, date_format=given.date_format, dates=dates.order_of(given.date_format)
        )
    return column


def _legacy(
    audit: Audit, names: Collection[str], given: ReadOptions, infer: Callable[[ReadOptions], Table]
) -> dict[str, ColumnFormat]:
    """An audit that stored no formats still has kinds. What those leave in doubt is refused."""
    own, notes = audit.provenance.settings.reading, " ".join(audit.dataset.reading)
    profiles = [column for column in audit.columns if column.name in names]
    # Numbers can be audited as identifiers, booleans or classes, and must stay numbers.
    kinds: dict[str, Kind] = {
        c.name: c.kind
        for c in profiles
        if c.name in own.kinds
        or c.kind in ("numeric", "datetime", "categorical", "text")
        or (c.role == "feature" and c.kind != "boolean")
    }
    dated = any(column.kind == "datetime" for column in profiles)
    table = infer(
        ReadOptions(
            decimal=given.decimal or own.decimal or ("," if "decimal comma" in notes else None),
            date_format=given.date_format or (own.date_format if dated else None),
            kinds=kinds | given.kinds,
        )
    )
    assert table.format
    formats = dict(table.format.columns)
    guessed = [name for name in names if name in formats and formats[name].guessed]
    if guessed and table.checksum() != audit.dataset.checksum:
        raise InputError(
            f"The values in {listed(guessed)} can be read in two ways, and this audit doesn't "
            "record its own. Audit again, or give --decimal or --date-format."
        )
    for column in profiles:
        if levels := MISSING.intersection(column.levels):
            formats[column.name] = ColumnFormat(
                storage="label", words=True, not_missing=tuple(levels)
            )
    return formats
