"""Information measures of many count tables at once, and what chance alone would give them."""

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


def entropies(counts: Sequence[np.ndarray]) -> np.ndarray:
    owner = np.repeat(np.arange(len(counts)), [len(each) for each in counts])
    stacked = np.concatenate(counts)
    totals = np.maximum(np.bincount(owner, stacked, len(counts)), 1)
    return np.abs(np.bincount(owner, _n_log_n(stacked / totals[owner]), len(counts)))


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
