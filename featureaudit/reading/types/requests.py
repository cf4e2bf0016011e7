"""A kind or a date format that the user asked for is either met or refused."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

import polars as pl

from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError
from featureaudit.reading.batches import Chunk
from featureaudit.reading.types import dates, numbers
from featureaudit.reading.types.candidates import OWN_FORMAT, TIMESTAMPS, TypeCandidates
from featureaudit.reading.types.conforming import conformed
from featureaudit.reading.types.values import simplified, without_missing
from featureaudit.result.formats import ColumnFormat

_STORAGES = {"numeric": ("integer", "float"), "datetime": ("datetime",), "boolean": ("boolean",)}
_WANTED = {
    "numeric": ("a number", "Correct the cell, name it with --missing, or check --decimal."),
    "datetime": ("a date", "Correct the cell, or give --date-format."),
    "boolean": ("yes or no, true or false, 1 or 0", "Use the kind categorical instead."),
}


def check_met(
    formats: dict[str, ColumnFormat],
    candidates: dict[str, TypeCandidates],
    options: ReadOptions,
    chunks: Sequence[Chunk],
) -> None:
    for name, kind in options.kinds.items():
        found = formats.get(name)
        if found and kind in _STORAGES and found.storage not in (*_STORAGES[kind], "empty"):
            wanted, remedy = _WANTED[kind]
            row = _first_misfit(name, kind, options, chunks)
            fault = f"row {row:,} is not {wanted}" if row else "its values are not written one way"
            raise InputError(f"Column {name!r} cannot be read as {kind}: {fault}. {remedy}")
    fitting = any(OWN_FORMAT in (column.forms or ()) for column in candidates.values())
    if options.date_format and not fitting:
        raise InputError(
            f"No column fits --date-format {options.date_format!r} in every row. The format must"
            " cover the whole cell, as %d/%m/%Y %H:%M does for 31/01/2024 09:30."
        )


def _first_misfit(name: str, kind: str, options: ReadOptions, chunks: Sequence[Chunk]) -> int:
    """The first row, counted from 1, that no way of reading makes this kind; 0 if there is none."""
    before = 0
    for chunk in chunks:
        batch = chunk.read()
        if name in batch.columns:
            raw = without_missing(batch.columns[name], options.missing)
            unread = (conformed(raw, way)[1] for way in _ways(raw, kind, options.date_format))
            if len(misfits := reduce(and_, unread).arg_true()):
                return before + misfits[0] + 1
        before += batch.rows
    return 0


def _ways(raw: pl.Series, kind: str, date_format: str | None) -> list[ColumnFormat]:
    if kind == "boolean":
        return [ColumnFormat(storage="boolean", booleans=("no", "yes"))]
    if kind == "numeric":
        units = tuple(numbers.units_of(simplified(raw).cast(pl.String)).drop_nulls().unique())
        return [ColumnFormat(storage="float", duration=True)] + [
            ColumnFormat(storage="float", decimal=mark, units=units, marks=tuple(numbers.MARKS))
            for mark in ".,"
        ]
    return [
        ColumnFormat(storage="datetime", dates=order, date_format=date_format)
        for order in (*dates.ORDERS, dates.YEAR_SPANS, TIMESTAMPS)
    ]
