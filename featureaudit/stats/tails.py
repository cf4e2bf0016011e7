"""The tails of a distribution: what is detached from them, and what merely stretches them."""

import numpy as np

TAIL = 100
MOST_OUTLYING = 0.01
# A tail's own gaps are exponential in this many means about once in 3,000.
SURPRISE = 8


def fences(values: np.ndarray, counts: np.ndarray, ratio: float = 3.0) -> tuple[float, float]:
    """The least and the greatest of the sorted distinct values that are no outliers.

    An outlier is `ratio` times as far from the median as the next value in, and that gap is one
    that the tail's own weight (Hill's estimate) does not explain.
    """
    middle = values[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
    most = max(int(MOST_OUTLYING * counts.sum()), 2)
    found = []
    for ends, times in ((values, counts), (values[::-1], counts[::-1])):
        tail = np.repeat(ends[:TAIL], np.minimum(times[:TAIL], TAIL))[:TAIL]
        distances = (tail / 2 - middle / 2) * np.sign(ends[0] / 2 - middle / 2)
        outliers = _detached(distances[distances > 0], most, ratio)
        found.append(float(tail[outliers]))
    return found[0], found[1]


def _detached(distances: np.ndarray, most: int, ratio: float) -> int:
    """How many of the descending distances lie beyond the innermost gap that is too wide."""
    gaps = -np.diff(np.log(distances))
    spacings = gaps * np.arange(1, len(distances))
    for place in np.flatnonzero(gaps[: min(most, len(gaps) // 3)] >= np.log(ratio))[::-1]:
        inner = spacings[place + 1 :]
        # Values near the median say nothing of the tail.
        weight = inner[: max(len(inner) // 2, 5)].mean()
        if spacings[place] > SURPRISE * weight and gaps[place] > 3 * weight:
            return int(place) + 1
    return 0


def log_unit(values: np.ndarray, counts: np.ndarray) -> float:
    """A power of ten among the smallest sizes, so that log(1 + x / unit) suits any scale."""
    sizes, times = np.abs(values[values != 0]), counts[values != 0]
    if not len(sizes):
        return 1.0
    small = np.quantile(sizes, 0.05, weights=times, method="inverted_cdf")
    return float(10 ** np.floor(np.log10(small))) if small < 1 else 1.0


def signed_log(values: np.ndarray, unit: float) -> np.ndarray:
    return np.sign(values) * np.log1p(np.abs(values) / unit)


def skewness(values: np.ndarray, counts: np.ndarray) -> float:
    deviations = values - np.average(values, weights=counts)
    squares = deviations**2
    variance, third = (np.average(v, weights=counts) for v in (squares, squares * deviations))
    return float(third / variance**1.5) if variance else 0.0
