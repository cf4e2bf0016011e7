"""Count tables, and statistics of values that come with counts."""

import numpy as np

from featureaudit.stats.pairwise import ranked


def crosstab(left: np.ndarray, right: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Rows for each pair of codes."""
    cells = np.multiply(left, shape[1], dtype=np.intp)
    cells += right
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def dense_codes(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Each value's place among the distinct ones, with NaN last; and how many there are."""
    distinct, codes = np.unique(values, return_inverse=True)
    return codes, len(distinct)


def equal_shares(values: np.ndarray, counts: np.ndarray, parts: int) -> np.ndarray:
    """The `parts + 1` linearly interpolated quantiles of sorted values that repeat `counts` times.

    Positions are worked out in integers, so that a quantile which falls on a value is that value.
    """
    ends = np.cumsum(counts)
    place, remainder = np.divmod(np.arange(parts + 1) * (ends[-1] - 1), parts)
    below = values[np.searchsorted(ends, place, side="right")]
    above = values[np.searchsorted(ends, place + (remainder > 0), side="right")]
    weight = remainder / parts
    return np.where(below == above, below, below * (1 - weight) + above * weight)


def average_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1, with ties averaged. The values hold no NaN."""
    return ranked(values[:, None])[:, 0] + 1


def rank_correlation(x: np.ndarray, y: np.ndarray) -> float:
    known = ~(np.isnan(x) | np.isnan(y))
    if known.sum() < 3 or np.ptp(x[known]) == 0 or np.ptp(y[known]) == 0:
        return 0.0
    return float(np.corrcoef(average_ranks(x[known]), average_ranks(y[known]))[0, 1])
