"""The chi-square distribution. Importing scipy for it would take a quarter of a small audit."""

import math

import numpy as np

from featureaudit.stats.information import bits_of


def upper_tail(freedom: int, statistic: float) -> float:
    """The chance of at least this statistic, by the finite series for whole degrees of freedom."""
    half, odd = statistic / 2, freedom % 2
    if not 0 < half < math.inf:
        return float(not half > 0)
    powers = np.arange(freedom // 2) + odd / 2
    log_factorials = math.lgamma(1 + odd / 2) + np.cumsum(np.log(np.maximum(powers, 1)))
    series = np.exp(powers * math.log(half) - half - log_factorials).sum()
    return min(odd * math.erfc(math.sqrt(half)) + float(series), 1.0)


def g_test(table: np.ndarray) -> float:
    """The chance of a count table this far from independence."""
    freedom = (np.count_nonzero(table.sum(axis=0)) - 1) * (np.count_nonzero(table.sum(axis=1)) - 1)
    if freedom <= 0 or not table.any():
        return 1.0
    return upper_tail(int(freedom), 2 * math.log(2) * bits_of(table))


def surely_related(table: np.ndarray, chance: float = 1e-4) -> bool:
    return g_test(table) < chance
