"""A total, most of which is made up of columns in the table."""

from dataclasses import dataclass

import numpy as np

from featureaudit.stats.counts import rank_correlation

MOST_PARTS = 12
MOST_COLUMNS = 200
FEW_VALUES = 10
SMOOTH = 0.9
FEWEST_ROWS = 100
EXCEPTIONS = 0.02
LEAST_SHARE, LEAST_CORRELATION = 0.6, 0.93


@dataclass(frozen=True, eq=False)
class NearSum:
    parts: list[int]
    total: np.ndarray  # Of the parts.
    share: float  # Of the target that they make up, on a typical row.
    concentration: float  # The share of rows on which the rest takes one of a few values.
    formulaic: bool


def near_sum(matrix: np.ndarray, y: np.ndarray) -> NearSum | None:
    """Every row counts alike, however large its total: the parts are taken as shares of it.

    The rows stand in the order of the file.
    """
    rows = np.flatnonzero(y > 0)
    if len(rows) < max(FEWEST_ROWS, len(y) / 2):
        return None
    values = np.nan_to_num(matrix[:, :MOST_COLUMNS])
    shares = values[rows] / y[rows, None]
    parts: list[int] = []
    rest = np.ones(len(rows))
    while len(parts) < MOST_PARTS:
        left = rest[:, None] - shares
        # Parts never exceed their total. A constant that merely fits in leaves as much to explain.
        fits = np.mean((left >= -1e-6) & (shares >= 0), axis=0) >= 1 - EXCEPTIONS
        spreads = np.where(fits, _spread(left * y[rows, None]), np.inf)
        spreads[parts] = np.inf
        if not spreads.min() <= 0.95 * _spread(rest * y[rows]):
            break
        parts.append(int(spreads.argmin()))
        rest = left[:, parts[-1]]
    total, share = values[:, parts].sum(axis=1), 1 - float(np.median(rest))
    # That the parts stay below the total is news only if they often exceed another row's.
    telling = np.mean(total[rows] > np.roll(y[rows], 1)) >= 5 * EXCEPTIONS
    if not (telling and share >= LEAST_SHARE and rank_correlation(total, y) >= LEAST_CORRELATION):
        return None
    # Two smooth series keep any ratio for a long time, and may well never cross.
    if rank_correlation(rest[1:], rest[:-1]) > SMOOTH:
        return None
    concentration = _concentration(y - total)
    formulaic = len(parts) > 1 and concentration >= 0.8 and _concentration(y) <= 0.4
    return NearSum(parts, total, share, concentration, formulaic)


def _spread(values: np.ndarray) -> np.ndarray:
    return np.abs(values - np.median(values, axis=0)).mean(axis=0)


def _concentration(values: np.ndarray) -> float:
    """The share of rows that the commonest few values fill."""
    counts = np.unique(values.round(6), return_counts=True)[1]
    return float(np.sort(counts)[-FEW_VALUES:].sum() / len(values))
