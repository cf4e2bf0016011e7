"""A total whose parts are in the table, all but a small one such as a fixed surcharge."""

from dataclasses import dataclass

import numpy as np

MOST_PARTS = 12
MOST_COLUMNS = 200
FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class NearSum:
    parts: list[int]
    rest: np.ndarray
    left_over: float  # The rest's spread, as a share of the total's.
    concentration: float  # The share of rows on which the rest takes one of a few values.
    formulaic: bool


def near_sum(matrix: np.ndarray, y: np.ndarray) -> NearSum | None:
    if matrix.shape[1] < 2 or len(y) < 50:
        return None
    matrix = np.nan_to_num(matrix[:, :MOST_COLUMNS])
    parts: list[int] = []
    rest = y
    while len(parts) < MOST_PARTS:
        spreads = _spread(rest[:, None] - matrix)
        spreads[parts] = np.inf
        if spreads.min() > 0.95 * _spread(rest):
            break
        parts.append(int(spreads.argmin()))
        rest = rest - matrix[:, parts[-1]]
    left_over = float(_spread(rest) / _spread(y))
    # Parts never exceed their total, and what is absent from the table is small or formulaic.
    formulaic = _concentration(rest) >= 0.8 and _concentration(y) <= 0.4
    if len(parts) < 2 or np.mean(rest >= -1e-9) < 0.97 or left_over > (0.25 if formulaic else 0.08):
        return None
    return NearSum(parts, rest, left_over, _concentration(rest), formulaic)


def _spread(values: np.ndarray) -> np.ndarray:
    return np.abs(values - values.mean(axis=0)).mean(axis=0)


def _concentration(values: np.ndarray) -> float:
    """The share of rows that the commonest few values fill."""
    counts = np.unique(values.round(6), return_counts=True)[1]
    return float(np.sort(counts)[-FEW_VALUES:].sum() / len(values))
