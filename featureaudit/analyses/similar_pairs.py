"""Which pairs of columns deserve a closer look. Worked out once, on a few thousand rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import comb

import numpy as np

from featureaudit.reading.types.numbers import as_text
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import dense_codes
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


def matrix_of(columns: Sequence[Column], rows: slice | np.ndarray) -> np.ndarray:
    return np.array([column.values[rows] for column in columns]).T


@analysis
def screened(scan: Scan) -> tuple[list[Column], slice]:
    """The columns that are compared, and the rows on which they are."""
    columns = [c for c in scan.columns if c.role != "target" and len(c.real[0]) > 1]
    return columns, scan.uniform(min(max(CELLS // max(len(columns), 1), 500), ROWS))


def pair_count(scan: Scan) -> int:
    return comb(len(screened(scan)[0]), 2)


@analysis
def correlated_pairs(scan: Scan, least: float) -> dict[ColumnPair, float]:
    """Spearman's ρ, where it is this strong."""
    columns, rows = screened(scan)
    columns = [column for column in columns if column.ordered][:MOST_NUMBERS]
    if len(columns) < 2:
        return {}
    found = {}
    for start, block in _blocks(standardised(ranked(matrix_of(columns, rows))).astype(np.float32)):
        strength = np.tril(np.abs(block), start - 1)
        for row in np.flatnonzero(strength.max(axis=1) >= least):
            partners = np.flatnonzero(strength[row] >= least)
            best = np.argsort(-strength[row, partners].round(3), kind="stable")[:MOST_PARTNERS]
            for partner in partners[best]:
                found[columns[partner], columns[start + row]] = float(block[row, partner])
    return found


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


@analysis
def dependent_pairs(scan: Scan, most: float) -> list[ColumnPair]:
    """If one column settles another, rows that are neighbours in the first agree in the second."""
    columns, rows = screened(scan)
    settled = [c for c in columns if not c.ordered or repeats(c)][:MOST_DEPENDENTS]
    if not settled:
        return []
    pairs = []
    # Short codes are several times quicker to compare than the values.
    cells = np.column_stack([dense_codes(c.values[rows])[0].astype(np.int16) for c in settled])
    by_chance = (cells[1:] != cells[:-1]).mean(axis=0)
    others = [c for c in columns if c.ordered and not repeats(c)]
    for place, column in enumerate([*settled, *others][:MOST_DEPENDENTS]):
        values = column.values[rows]
        order = np.argsort(values, kind="stable")
        before, after = values[order[:-1]], values[order[1:]]
        places = np.flatnonzero(before == after if place < len(settled) else before <= after)
        places = places[:: len(places) // NEIGHBOURS + 1]
        differences = (cells[order[places]] != cells[order[places + 1]]).sum(axis=0)
        expected = by_chance * len(places)
        found = np.flatnonzero((expected >= 10) & (differences <= most * expected))
        pairs += [(column, settled[other]) for other in found[: 2 * MOST_PARTNERS]]
    return [(left, right) for left, right in pairs if left is not right]


def alike_pairs(scan: Scan) -> Iterator[tuple[ColumnPair, int]]:
    """Equal counts betray the copies of a column so sparse that a few rows would miss them.

    Each pair splits the rows alike, and comes with the number of pairs that might have.
    """
    by_counts = defaultdict(list)
    for column in screened(scan)[0]:
        if not column.ordered or repeats(column):
            by_counts[column.missing, column.distinct, column.level_rows.max()].append(column)
    for group in (group for group in by_counts.values() if len(group) > 1):
        first: dict[bytes, Column] = {}
        for column in group:
            _, leaders, codes = np.unique(column.raw, return_index=True, return_inverse=True)
            twin = first.setdefault(leaders[codes].astype(np.int32).tobytes(), column)
            if twin is not column:
                yield (twin, column), comb(len(group), 2)


def often_equal(scan: Scan, share: float) -> Iterator[ColumnPair]:
    """The pairs that hold the same value on that share of a few hundred rows."""
    columns = screened(scan)[0][:MOST_DEPENDENTS]
    texts = (as_text(column.cells[scan.uniform(NEIGHBOURS)]) for column in columns)
    hashes = np.array([text.hash().to_numpy() for text in texts])
    for place, column in enumerate(columns):
        for other in np.flatnonzero((hashes[:place] == hashes[place]).mean(axis=1) >= share):
            yield columns[other], column
