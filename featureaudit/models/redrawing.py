"""The sample as models see it: the same, whatever the order of the table's rows and columns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from featureaudit.scanning.column import Column
from featureaudit.scanning.first_pass import take
from featureaudit.scanning.plan import ColumnPlan
from featureaudit.scanning.sampling import lots, scrambled
from featureaudit.scanning.scan import Scan

MOST_ROWS = 10_000_000  # Drawing by content takes some 50 bytes for each row of the table.


def row_keys(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """A hash of each row's values."""
    keys = np.zeros(rows, np.uint64)
    for values in columns:
        keys += values.view(np.uint64)
        keys ^= keys >> np.uint64(29)
        keys *= np.uint64(0x9E3779B97F4A7C15)
    return keys


def redrawn(scan: Scan, may_read: bool) -> Scan:
    """Rows are drawn and ordered by their values, and columns by their counts.

    A table larger than its sample must be read twice more for that. If it may not be, or is
    too large, the scan is returned as it is.
    """
    if not (scan.complete or (may_read and scan.rows <= MOST_ROWS)):
        return scan
    columns, target = sorted(scan.columns, key=_content), scan.need_target()
    hashed = [target, *(c for c in columns if _is_stable(c) and c is not target)]
    parts = scan.table.map(hashed, partial(_summary, [column.plan for column in hashed]))
    positions, keys, classes = map(np.concatenate, zip(*parts, strict=True))
    drawn = lots(scrambled(keys) + _occurrences(keys))
    uniform = drawn < scan.drawn / scan.rows
    wanted = uniform | (drawn < _rates(scan)[classes])
    # Extra rows drew higher lots than any of the uniform draw, so they come last.
    positions = positions[wanted][np.argsort(drawn[wanted], kind="stable")]
    marks = np.zeros(scan.rows, bool)
    marks[positions] = True
    loaded = list(dict.fromkeys([*columns, *filter(None, [scan.time])]))  # It may be derived.
    found, frames = zip(*scan.table.map(loaded, partial(_taken, marks)), strict=True)
    places = np.concatenate(found)
    order = np.argsort(places)
    cells = pl.concat(frames)[order[np.searchsorted(places, positions, sorter=order)]]
    new = {c: replace(c, cells=s, raw=c.encoder(s)) for c, s in zip(loaded, cells, strict=True)}
    return replace(
        scan,
        table=replace(scan.table, whole=positions if scan.complete else None),
        columns=tuple(new[column] for column in columns),
        target=new[target],
        time=scan.time and new[scan.time],
        group=scan.group and new[scan.group],
        segment=scan.segment and new[scan.segment],
        positions=positions,
        drawn=int(uniform.sum()),
        aside=frozenset(),
    )


def _content(column: Column) -> tuple[object, ...]:
    """Only figures that no sample has a part in; the name settles a tie."""
    exact = column.counted_exactly
    extremes = column.percentiles[[0, -1]].tolist() if len(column.percentiles) else []
    counts = column.counts.by_target.tobytes() if exact else b""
    return column.missing, column.distinct, extremes, counts, column.name


def _is_stable(column: Column) -> bool:
    """Labels too many to count are numbered by the first sample, which goes by position."""
    unused = column.role in ("feature", "key") and column.kind in ("identifier", "text", "nested")
    return not unused and (column.ordered or column.counted_exactly)


def _summary(
    plans: Sequence[ColumnPlan], positions: np.ndarray, cells: list[pl.Series]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values = (plan.encoder(column) for plan, column in zip(plans, cells, strict=True))
    return positions, row_keys(values, len(positions)), plans[0].binning(plans[0].values(cells[0]))


def _occurrences(keys: np.ndarray) -> np.ndarray:
    """Equal rows are numbered, so that each draws a lot of its own."""
    ordered, numbers = np.sort(keys), np.zeros(len(keys), np.uint64)
    if (repeats := np.append(False, ordered[1:] == ordered[:-1])).any():
        places = np.arange(len(keys))
        numbers[np.argsort(keys)] = places - np.maximum.accumulate(places * ~repeats)
    return numbers


def _rates(scan: Scan) -> np.ndarray:
    """By the target's bin: rare classes are topped up, and so are labels if few rows have one."""
    rows = scan.need_target().bin_rows[:-1]
    if scan.classifies:
        return np.append(scan.drawn / (2 * len(rows)) / np.maximum(rows, 1), 0)
    return np.append(np.full(len(rows), scan.drawn / rows.sum()), 0)


def _taken(
    wanted: np.ndarray, positions: np.ndarray, cells: list[pl.Series]
) -> tuple[np.ndarray, pl.DataFrame]:
    rows = np.flatnonzero(wanted[positions])
    return positions[rows], take(pl.DataFrame(cells), rows)
