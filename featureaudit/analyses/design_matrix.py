"""The usable columns of numbers on rows without gaps, for what needs them all at once."""

from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.similar_pairs import ROWS, matrix_of
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.pairwise import correlations, standardised

MOST_COLUMNS = 500
ROWS_PER_COLUMN = 3
SMALL_CELLS = 250_000


@dataclass(frozen=True)
class Design:
    columns: list[Column]
    values: np.ndarray
    correlation: np.ndarray


def quantities(scan: Scan) -> list[Column]:
    return [c for c in model_inputs(scan) if c.kind in ("numeric", "boolean") and c.ordered]


def rows_to_describe(scan: Scan, most: int) -> int:
    """A small table is described whole, since a sample of it would save next to no time."""
    return scan.rows if scan.rows * len(scan.columns) <= SMALL_CELLS else most


@analysis
def design_of(scan: Scan, most_rows: int) -> Design:
    """Takes the fullest columns first, and passes over one that would cost too many rows."""
    rows = scan.uniform(most_rows)
    complete = np.ones(rows.stop, bool)
    taken: list[Column] = []
    fewest = min(rows.stop / 2, max(most_rows, ROWS) / 10)
    for column in sorted(quantities(scan), key=lambda c: c.bin_rows[-1])[:MOST_COLUMNS]:
        left = complete & ~np.isnan(column.values[rows])
        enough = max(ROWS_PER_COLUMN * (len(taken) + 1), fewest, 10)
        moderate = np.abs(column.percentiles).max(initial=0) < 1e100
        if np.count_nonzero(left) >= enough and moderate:
            complete = left
            taken.append(column)
    if not taken:
        return Design([], np.empty((0, 0)), np.empty((0, 0)))
    taken.sort(key=lambda column: column.position)
    values = matrix_of(taken, np.flatnonzero(complete))
    scores = standardised(values)
    kept = np.flatnonzero(scores.any(axis=0))
    return Design([taken[k] for k in kept], values[:, kept], correlations(scores[:, kept]))
