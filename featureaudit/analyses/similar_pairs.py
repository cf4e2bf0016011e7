"""Which pairs of columns deserve a closer look. Worked out once, on a few thousand rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.reading.types.numbers import as_text
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.pairwise import correlations, ranked, standardised

ROWS = 3_000
CELLS = 1_500_000
MOST_NUMBERS = 25_000
MOST_DEPENDENTS = 1_000
BLOCK = 1_500
STRONG = 0.8
SETTLED = 1 / 8  # Of the disagreements that chance gives between neighbours.
MOST_PARTNERS = 20
NEIGHBOURS = 300

ColumnPair = tuple[Column, Column]


@dataclass(frozen=True)
class SimilarPairs:
    rows: slice
    columns: tuple[Column, ...]  # All that were compared.
    correlated: dict[ColumnPair, float]  # Spearman's ρ, where it is strong.
    dependent: list[ColumnPair]  # The first seems to settle the second.
    alike: dict[
        ColumnPair, int
    ]  # They split the rows alike; with the number of pairs that might have.

    @property
    def pairs(self) -> int:
        return max(len(self.columns) * (len(self.columns) - 1) // 2, 1)


def matrix_of(columns: Sequence[Column], rows: slice | np.ndarray) -> np.ndarray:
    return np.array([column.values[rows] for column in columns]).T


@analysis
def similar_pairs(scan: Scan) -> SimilarPairs:
    columns = tuple(c for c in scan.columns if c.role != "target" and len(c.real[0]) > 1)
    rows = scan.uniform(min(max(CELLS // max(len(columns), 1), 500), ROWS))
    correlated, dependent = _correlated(columns, rows, STRONG), _dependent(columns, rows, SETTLED)
    return SimilarPairs(rows, columns, dict(correlated), list(dependent), dict(_alike(columns)))


def correlated_pairs(scan: Scan, strength: float) -> dict[ColumnPair, float]:
    """A threshold looser than the screen's needs a search of its own."""
    screen = similar_pairs(scan)
    if strength < STRONG:
        return dict(_correlated(screen.columns, screen.rows, strength))
    return {pair: rho for pair, rho in screen.correlated.items() if abs(rho) >= strength}


def dependent_pairs(scan: Scan, agreement: float) -> list[ColumnPair]:
    # An exception disagrees with both its neighbours; the rest is room for sampling error.
    screen, most = similar_pairs(scan), 3 * (1 - agreement)
    if most > SETTLED:
        return list(_dependent(screen.columns, screen.rows, most))
    return screen.dependent


def _correlated(
    columns: Sequence[Column], rows: slice, least: float
) -> Iterator[tuple[ColumnPair, float]]:
    columns = [column for column in columns if column.ordered][:MOST_NUMBERS]
    if len(columns) < 2:
        return
    scores = standardised(ranked(matrix_of(columns, rows))).astype(np.float32)
    for start, block in _blocks(scores):
        strength = np.abs(block)
        strength[:, start:][np.triu_indices(len(block))] = 0
        for row in np.flatnonzero(strength.max(axis=1) >= least):
            partners = np.flatnonzero(strength[row] >= least)
            best = np.argsort(-strength[row, partners].round(3), kind="stable")[:MOST_PARTNERS]
            for partner in partners[best]:
                yield (columns[partner], columns[start + row]), float(block[row, partner])


def _blocks(scores: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The correlations of some columns with themselves and all before them."""
    if scores.shape[1] <= BLOCK:
        yield 0, correlations(scores)
        return
    # With this many columns, a missing value simply counts as the mean.
    unit = np.nan_to_num(scores)
    unit /= np.maximum(np.linalg.norm(unit, axis=0), 1e-9)
    for start in range(0, unit.shape[1], step := BLOCK // 3):
        yield start, unit[:, start : start + step].T @ unit[:, : start + step]


def repeats(column: Column) -> bool:
    """Whether its values recur enough to be levels."""
    return column.kind != "identifier" and column.distinct <= column.present / 3


def _dependent(columns: Sequence[Column], rows: slice, most: float) -> Iterator[ColumnPair]:
    """If one column settles another, rows that are neighbours in the first agree in the second."""
    settled = [c for c in columns if not c.ordered or repeats(c)][:MOST_DEPENDENTS]
    if not settled:
        return
    cells = np.nan_to_num(matrix_of(settled, rows), nan=np.inf).copy(order="C")
    by_chance = (cells[1:] != cells[:-1]).mean(axis=0)
    others = [c for c in columns if c.ordered and not repeats(c)]
    for column in [*settled, *others][:MOST_DEPENDENTS]:
        values = column.values[rows]
        order = np.argsort(values, kind="stable")
        before, after = values[order[:-1]], values[order[1:]]
        places = np.flatnonzero(before == after if column in settled else before <= after)
        places = places[:: len(places) // NEIGHBOURS + 1]
        differences = (cells[order[places]] != cells[order[places + 1]]).sum(axis=0)
        expected = by_chance * len(places)
        found = np.flatnonzero((expected >= 10) & (differences <= most * expected))
        for other in found[: 2 * MOST_PARTNERS]:
            if settled[other] is not column:
                yield column, settled[other]


def _alike(columns: Sequence[Column]) -> Iterator[tuple[ColumnPair, int]]:
    """Equal counts betray the copies of a column so sparse that a few rows would miss them."""
    by_counts = defaultdict(list)
    for column in columns:
        if not column.ordered or repeats(column):
            by_counts[column.missing, column.distinct, column.level_rows.max()].append(column)
    for group in (group for group in by_counts.values() if len(group) > 1):
        first: dict[bytes, Column] = {}
        for column in group:
            _, leaders, codes = np.unique(column.raw, return_index=True, return_inverse=True)
            twin = first.setdefault(leaders[codes].astype(np.int32).tobytes(), column)
            if twin is not column:
                yield (twin, column), len(group) * (len(group) - 1) // 2


def often_equal(screen: SimilarPairs, share: float) -> Iterator[ColumnPair]:
    """The pairs that hold the same value on that share of a few hundred rows."""
    columns = screen.columns[:MOST_DEPENDENTS]
    texts = (as_text(column.cells[: min(screen.rows.stop, NEIGHBOURS)]) for column in columns)
    hashes = np.array([text.hash().to_numpy() for text in texts])
    for place, column in enumerate(columns):
        for other in np.flatnonzero((hashes[:place] == hashes[place]).mean(axis=1) >= share):
            yield columns[other], column
