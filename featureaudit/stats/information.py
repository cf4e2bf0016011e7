"""Information measures of count tables, in bits, and what chance alone would give them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SMALL_MEAN = 6  # Cells expected to hold fewer rows are summed term by term.
TERMS = 30


@dataclass(frozen=True, eq=False)
class Information:
    """In bits, one figure a table."""

    entropy: np.ndarray  # Of the rows' variable.
    mutual: np.ndarray
    chance: np.ndarray  # The mean of `mutual` when the columns' variable is shuffled.


def entropy(counts: np.ndarray) -> float:
    filled = counts[counts > 0]
    if len(filled) < 2:
        return 0.0
    shares = filled / filled.sum()
    return float(-(shares * np.log2(shares)).sum())


def mutual_information(table: np.ndarray) -> float:
    """What the rows' variable tells of the columns' variable; also called information gain."""
    return max(entropy(table.sum(axis=1)) + entropy(table.sum(axis=0)) - entropy(table), 0.0)


def gain_ratio(table: np.ndarray) -> float:
    """Mutual information per bit of the rows' variable (Quinlan)."""
    spent = entropy(table.sum(axis=1))
    return mutual_information(table) / spent if spent else 0.0


def bits_of(table: np.ndarray) -> float:
    """The evidence in a count table against independence: half its G statistic, in bits."""
    return mutual_information(table) * float(table.sum())


def information(tables: Sequence[np.ndarray]) -> Information:
    """Of tables that share their column totals, as those of many features with one target do."""
    owner = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    stacked, classes = np.concatenate(tables), tables[0].sum(axis=0)
    total, sizes = max(int(classes.sum()), 1), stacked.sum(axis=1)
    spent = np.abs(np.bincount(owner, _n_log_n(sizes / total)))
    joint = -np.bincount(owner, _n_log_n(stacked / total).sum(axis=1))
    mutual = np.clip(spent - _n_log_n(classes / total).sum() - joint, 0, spent)
    distinct, which = np.unique(sizes, return_inverse=True)
    chance = _chance_of_bins(distinct, classes, total)[which]
    return Information(spent, mutual, np.bincount(owner, chance))


def _n_log_n(values: np.ndarray) -> np.ndarray:
    return values * np.log2(np.where(values > 0, values, 1))


def _chance_of_bins(sizes: np.ndarray, classes: np.ndarray, total: int) -> np.ndarray:
    """What a bin of each size adds to the expected mutual information (Vinh et al., 2010).

    A cell's hypergeometric count is taken as binomial, with the finite-population correction.
    """
    classes, repeats = np.unique(classes, return_counts=True)
    draws = np.minimum.outer(sizes, classes).astype(float)
    share = np.maximum.outer(sizes, classes) / total
    mean = draws * share
    excess = np.where(mean > 0, (1 - share) / 2 / np.log(2), 0)
    small = (mean > 0) & (mean < SMALL_MEAN) & (share < 1)
    excess[small] = _binomial_n_log_n(draws[small], share[small]) - _n_log_n(mean[small])
    return (excess * (total - draws) / max(total - 1, 1)) @ repeats / total


def _binomial_n_log_n(draws: np.ndarray, share: np.ndarray) -> np.ndarray:
    chance, expected = (1 - share) ** draws, np.zeros(len(draws))
    for count in range(1, TERMS):
        chance = chance * (draws - count + 1) / count * share / (1 - share)
        expected += chance * count * np.log2(count)
    return expected
