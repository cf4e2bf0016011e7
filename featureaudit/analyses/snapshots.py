"""The same rows in two extracts of a table, matched by their key in bounded memory.

Only keys whose hash is in the lowest part of the range are kept, so both extracts keep the same
rows, wherever they stand.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import polars as pl

from featureaudit.errors import InputError
from featureaudit.phrasing import listed
from featureaudit.reading.table import Field, key
from featureaudit.reading.types.numbers import as_text
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.row_hashes import MOST_HASHES
from featureaudit.scanning.sampling import FEWEST_ROWS, SAMPLE_CELLS
from featureaudit.scanning.scan import Scan

FEWEST_MATCHES = 20
_NUMBERS = {"integer", "float", "boolean"}
_SINGLE_PRECISION = 2e-7  # One extract may have passed through 32-bit floats.

Fields = tuple[Field, Field]  # A column in this extract, and in the other.


@dataclass(frozen=True, eq=False)
class Versions:
    """One column on the matched rows. A label is a number made from its hash; missing is NaN."""

    then: np.ndarray
    now: np.ndarray
    ordered: bool
    tolerance: float

    @property
    def changed(self) -> np.ndarray:
        return ~np.isclose(self.then, self.now, self.tolerance, 0, equal_nan=True)


@dataclass(frozen=True, eq=False)
class Matched:
    key: tuple[str, ...]
    rows: int
    columns: dict[str, Versions]  # Those that both extracts have, but for the key.
    target: np.ndarray | None  # As it is now, like the target's `values`.
    sampled: bool
    ambiguous: float  # The share of rows left out because their key repeats or is missing.

    @property
    def enough(self) -> bool:
        return self.rows >= FEWEST_MATCHES


def match_rows(now: Scan, then: Scan, names: tuple[str, ...]) -> Matched:
    """`InputError` if the columns `names` do not identify most rows of both."""
    others = [name for name in now.by_name if name in then.by_name and name not in names]
    most = np.clip(SAMPLE_CELLS // len(now.columns), FEWEST_ROWS, MOST_HASHES)
    small, large = sorted((now, then), key=lambda scan: scan.rows)
    share = min(float(most) / small.rows, 1.0)
    first = _keyed(small, large, names, others, share, small is now)
    ambiguous = _ambiguous(small, names, first)
    second = _keyed(large, small, names, others, share, large is now, first["key"])
    ambiguous = max(ambiguous, _ambiguous(large, names, second))
    first, second = (side.filter(pl.col("rows") == 1) for side in (first, second))
    new, old = (first, second) if small is now else (second, first)
    both = new.join(old, on="key", suffix=" then").sort("key")
    columns = {}
    for place, name in enumerate(others):
        fields = now.by_name[name].field, then.by_name[name].field
        tolerance = _SINGLE_PRECISION * any(field.storage == "float" for field in fields)
        before, after = (both[key(place) + suffix].to_numpy() for suffix in (" then", ""))
        columns[name] = Versions(before, after, _are_ordered(fields), tolerance)
    target = both["target"].to_numpy() if now.target else None
    return Matched(names, both.height, columns, target, share < 1, ambiguous)


def _ambiguous(scan: Scan, names: Sequence[str], kept: pl.DataFrame) -> float:
    columns, rows = [scan.by_name[name] for name in names], kept["rows"].to_numpy()
    missing = max(column.missing for column in columns) / scan.rows
    repeated = rows[rows > 1].sum() / max(rows.sum(), 1)
    # A key with a handful of values may have none among the hashes that are kept.
    possible = np.prod([float(column.distinct) for column in columns]) / scan.rows
    share = float(missing + (1 - missing) * repeated)
    if share > 0.5 or possible < 0.5:
        raise InputError(
            f"The key ({listed(names)}) does not identify the rows of {scan.table.source.name}: "
            "on most of them it repeats or is missing. Repeat --key for each column that it takes."
        )
    return share


def _keyed(
    scan: Scan, other: Scan, names: Sequence[str], others: Sequence[str], share: float,
    is_now: bool, among: pl.Series | None = None,
) -> pl.DataFrame:  # fmt: skip
    """For each `key` that is kept, its `rows`, and the values of the first of them."""
    columns = [scan.by_name[name] for name in (*names, *others)]
    fields = [(column.field, other.by_name[column.name].field) for column in columns]
    target = scan.target if is_now else None
    work = partial(_part, fields, len(names), share, among, target.plan if target else None)
    parts = scan.table.map([*columns, *([target] if target else [])], work)
    return reduce(lambda kept, part: _one_row_each(pl.concat([kept, part])), parts)


def _part(
    fields: Sequence[Fields], keys: int, share: float, among: pl.Series | None,
    target: ColumnPlan | None, _: np.ndarray, cells: list[pl.Series],
) -> pl.DataFrame:  # fmt: skip
    parts = pl.DataFrame({key(at): _spelt(cells[at], fields[at]) for at in range(keys)})
    hashes = parts.hash_rows()
    kept = parts.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    if among is not None:
        kept &= hashes.is_in(among.implode())
    elif share < 1:
        kept &= hashes < int(share * 2**64)
    values = {
        key(at - keys): _comparable(cells[at].filter(kept), fields[at])
        for at in range(keys, len(fields))
    }
    if target:
        values["target"] = target.values(cells[-1].filter(kept))
    frame = pl.DataFrame({"key": hashes.filter(kept), **values})
    return _one_row_each(frame.with_columns(rows=pl.lit(1, pl.Int64)))


def _one_row_each(frame: pl.DataFrame) -> pl.DataFrame:
    if frame["key"].n_unique() == frame.height:
        return frame
    counted = frame.with_columns(pl.col("rows").sum().over("key"))
    return counted.filter(pl.col("key").is_first_distinct())


def _are_ordered(fields: Fields) -> bool:
    storages = {field.storage for field in fields} - {"empty"}
    return storages <= _NUMBERS or storages == {"datetime"}


def _comparable(cells: pl.Series, fields: Fields) -> np.ndarray:
    if cells.dtype == pl.Null:
        return np.full(len(cells), np.nan)
    if _are_ordered(fields):
        return Encoder()(cells)
    text = _spelt(cells, fields)
    return np.where(text.is_null().to_numpy(), np.nan, text.hash().to_numpy() >> np.uint64(11))


def _spelt(cells: pl.Series, fields: Fields) -> pl.Series:
    """As text that is the same whichever type each extract gives the column."""
    own, other = fields
    if own.storage == "datetime":
        return cells.dt.to_string("%F %T%.f").str.strip_suffix(" 00:00:00")
    if own.storage == "boolean":
        spellings = own.spellings if other.storage == "label" else ("0", "1")
        return pl.Series(spellings).gather(cells.cast(pl.UInt32))
    text = as_text(cells)
    if own.storage == "float":  # A long whole number would be spelt with an exponent.
        whole = cells.cast(pl.Int64, strict=False)
        return whole.cast(pl.String).zip_with((whole == cells).fill_null(False), text)
    if own.storage == "label" and other.storage in _NUMBERS:
        return text.str.replace(r"^0*([0-9]+)(?:\.0*)?$", "$1")
    return text
