"""How many rows repeat another, and how many would by chance."""

from dataclasses import dataclass

import numpy as np

from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.sampling import lots
from featureaudit.scanning.scan import Scan

KEPT_BY_SHUFFLING = 0.05  # Of the true copies, which are then counted as chance.


@dataclass(frozen=True)
class Repeats:
    copies: int  # Rows that equal an earlier one, in the features and the target.
    conflicts: int  # Further targets that equal features come with.
    conflicting_rows: int
    by_chance: float  # Rows whose features would equal an earlier row's.

    def beyond_chance(self, rows: int) -> bool:
        return bool(rows > 2 * self.by_chance + 3 * np.sqrt(self.by_chance) + 1)


@analysis
def repeats_of(scan: Scan) -> Repeats:
    hashes, share = scan.row_hashes, scan.hash_share
    copies = int(hashes["rows"].sum()) - hashes.height
    if scan.target and scan.target.missing:  # A row without a target contradicts none.
        hashes = hashes.filter(hashes["target"] != scan.target.cells.clear(1).hash()[0])
    conflicts = hashes.height - hashes["features"].n_unique()
    rows = int(hashes.filter(hashes["features"].is_duplicated())["rows"].sum()) if conflicts else 0
    chance = _by_chance(scan) if copies or conflicts else 0.0
    return Repeats(round(copies / share), round(conflicts / share), round(rows / share), chance)


def _collision(column: Column) -> float:
    """The chance that two rows agree in this column."""
    shares = np.append(
        column.level_rows / max(column.level_rows.sum(), 1) * column.present, column.missing
    )
    return float(((shares / column.rows) ** 2).sum())


def _by_chance(scan: Scan) -> float:
    """The repeats that remain when the finest columns are shuffled against the others.

    That parts true copies but keeps most of the ties between columns, which make natural repeats
    far commoner than independence would. A second shuffle spares the finest column, in case the
    others determine it.
    """
    compared = [c for c in scan.columns if not c.like_a_key and c is not scan.target]
    collisions = {column: _collision(column) for column in compared}
    finest = sorted(compared, key=collisions.__getitem__)
    rows = scan.uniform()
    hashes = np.array([_hashes(c, rows) for c in finest], np.uint64).reshape(-1, rows.stop)
    whole = hashes.sum(axis=0)
    order = np.argsort(lots(np.arange(rows.stop) + scan.rows))
    found = 0
    for first in (0, 1):
        kept = np.cumprod([collisions[column] for column in finest[first:]])
        if first and not (kept <= KEPT_BY_SHUFFLING).any():
            break
        moved = hashes[first : first + 1 + np.count_nonzero(kept > KEPT_BY_SHUFFLING)]
        block = moved.sum(axis=0)
        found = max(found, rows.stop - len(np.unique(whole - block + block[order])))
    independent = np.prod(list(collisions.values())) * scan.rows**2 / 2
    return float(max(found * (scan.rows / rows.stop) ** 2, min(independent, scan.rows)))


def _hashes(column: Column, rows: slice) -> np.ndarray:
    return column.cells[rows].hash(seed=column.position).to_numpy()
