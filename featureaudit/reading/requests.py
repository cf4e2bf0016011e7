"""A kind or a date format that the user asked for is either met or refused."""

from collections.abc import Sequence

import polars as pl

from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError
from featureaudit.reading import dates, numbers, spellings
from featureaudit.reading.batches import Chunk
from featureaudit.reading.evidence import OWN_FORMAT, Cells, Evidence
from featureaudit.reading.verdicts import Verdict

_STORAGES = {"numeric": ("integer", "float"), "datetime": ("datetime",), "boolean": ("boolean",)}
_WANTED = {
    "numeric": ("a number", "Correct the cell, or check --decimal."),
    "datetime": ("a date", "Correct the cell, or give --date-format."),
    "boolean": ("yes or no, true or false, 1 or 0", "Use the kind categorical instead."),
}


def check_met(
    verdicts: dict[str, Verdict],
    evidence: dict[str, Evidence],
    options: ReadOptions,
    chunks: Sequence[Chunk],
) -> None:
    for name, kind in options.kinds.items():
        verdict = verdicts.get(name)
        if verdict and kind in _STORAGES and verdict.storage not in (*_STORAGES[kind], "empty"):
            wanted, remedy = _WANTED[kind]
            row = _first_misfit(name, kind, options, chunks)
            fault = f"row {row:,} is not {wanted}" if row else "its values are not written one way"
            raise InputError(f"Column {name!r} cannot be read as {kind}: {fault}. {remedy}")
    fitting = any(OWN_FORMAT in (column.forms or ()) for column in evidence.values())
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
            text = Cells(name, batch.columns[name], options).text()
            fits = text.is_null() | text.is_in(list(spellings.MISSING)) | _fits(text, kind, options)
            if len(misfits := (~fits).arg_true()):
                return before + misfits[0] + 1
        before += batch.rows
    return 0


def _fits(text: pl.Series, kind: str, options: ReadOptions) -> pl.Series:
    if kind == "boolean":
        return text.str.to_lowercase().is_in(list(spellings.YES | spellings.NO))
    if kind == "numeric":
        readings = [numbers.parse(text, mark, ())[0].values for mark in ".,"]
    else:
        readings = [*dates.parse(text, ()).by_order.values(), dates.parse_stamps(text)]
        if options.date_format:
            readings.append(dates.parse_format(text, options.date_format))
    frame = pl.DataFrame({str(at): values for at, values in enumerate(readings)})
    return frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
