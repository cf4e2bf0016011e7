"""Scores of predictions in numpy: scikit-learn's input checks cost more than the sums."""

import numpy as np

from featureaudit.stats.pairwise import rank_rows


def auc(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The area under the ROC curve, along the last axis; NaN without both kinds of row."""
    found = positive.sum(axis=-1, dtype=float)
    pairs = found * (positive.shape[-1] - found)
    ahead = (rank_rows(scores) * positive).sum(axis=-1, dtype=float) - found * (found - 1) / 2
    return ahead / np.where(pairs > 0, pairs, np.nan)


def mean_auc(classes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each class against the rest, averaged over those present. `shares` is … × rows × classes."""
    if shares.ndim > 2:
        return np.array([mean_auc(classes, each) for each in shares])
    # Only a class's own rows need a rank, and sorting is much quicker than ranking.
    ordered, counts = np.sort(shares.T, axis=1), np.bincount(classes)
    order = np.argsort(classes, kind="stable")
    own, ends = shares[order, classes[order]], counts.cumsum()
    present, places = np.flatnonzero(counts), np.empty(len(classes))
    for label in present:
        rows, rivals = slice(ends[label] - counts[label], ends[label]), ordered[label]
        places[rows] = rivals.searchsorted(own[rows]) + rivals.searchsorted(own[rows], "right")
    found = counts[present]
    ahead = (np.bincount(classes[order], places)[present] - found**2) / 2
    return (ahead / (found * (len(classes) - found))).mean()


def r_squared(truth: np.ndarray, predicted: np.ndarray, guess: float) -> np.ndarray:
    """The share of squared error saved against always saying `guess`, along the last axis."""
    spread = ((truth - guess) ** 2).sum()
    return 1 - ((truth - predicted) ** 2).sum(axis=-1) / (spread or np.nan)
