"""Exactly which rows repeat another in some columns."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from featureaudit.reading.table import key
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MOST_HASHES = 5_000_000  # Held at once. A longer table takes a pass for each share of the range.
MOST_PASSES = 20


def repeating_rows(
    scan: Scan, columns: Sequence[Column], beside: Sequence[Column] = (), at_a_glance: bool = False
) -> pl.DataFrame:
    """The rows that equal another in `columns`, in the table's order.

    Each has its `position`, a hash of those cells (`same`) and of the cells `beside` them
    (`other`), and whether any of either is missing (`same_missing`, `other_missing`).
    `at_a_glance`, the search ends if the first pass finds none.
    """
    shares, found = min(-(-scan.rows // MOST_HASHES), MOST_PASSES), []
    for share in range(shares):
        parts = scan.table.map(columns, partial(_share, share, shares))
        found.append(repeated(np.concatenate(list(parts))))
        if at_a_glance and not len(found[0]):
            break
    twice = np.concatenate(found)
    read = [*columns, *beside]
    gather = partial(_gather, twice, len(columns))
    if not len(twice):
        return gather(np.array([], int), [column.cells.clear() for column in read])
    return pl.concat(scan.table.map(read, gather)).sort("position")


@analysis
def equal_features(scan: Scan) -> pl.DataFrame:
    """The `repeating_rows` of all but the identifiers, with the target beside them."""
    compared = [c for c in scan.columns if not c.like_a_key and c is not scan.target]
    return repeating_rows(scan, compared, [scan.target] if scan.target else [])


def repeated(hashes: np.ndarray) -> np.ndarray:
    """Those that occur more than once."""
    hashes = np.sort(hashes)
    return np.unique(hashes[1:][hashes[1:] == hashes[:-1]])


def hashes_of(cells: Sequence[pl.Series], rows: int) -> np.ndarray:
    if not (cells and rows):
        return np.zeros(rows, np.uint64)
    return pl.DataFrame({key(at): c for at, c in enumerate(cells)}).hash_rows().to_numpy()


def any_missing(cells: Sequence[pl.Series], rows: int) -> np.ndarray:
    return np.any([np.zeros(rows, bool), *(c.is_null().to_numpy() for c in cells)], axis=0)


def _share(share: int, shares: int, positions: np.ndarray, cells: list[pl.Series]) -> np.ndarray:
    hashes = hashes_of(cells, len(positions))
    return hashes if shares == 1 else hashes[hashes % np.uint64(shares) == share]


def _gather(
    twice: np.ndarray, width: int, positions: np.ndarray, cells: list[pl.Series]
) -> pl.DataFrame:
    hashes = pl.Series(hashes_of(cells[:width], len(positions)))
    kept = hashes.is_in(pl.Series(twice).implode())
    same, other = ([c.filter(kept) for c in side] for side in (cells[:width], cells[width:]))
    rows = int(kept.sum())
    return pl.DataFrame(
        {
            "position": positions[kept.to_numpy()],
            "same": hashes.filter(kept),
            "other": hashes_of(other, rows),
            "same_missing": any_missing(same, rows),
            "other_missing": any_missing(other, rows),
        }
    )
