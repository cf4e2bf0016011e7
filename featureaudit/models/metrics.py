"""Scores of predictions in numpy: scikit-learn's input checks cost more than the sums."""

from dataclasses import dataclass

import numpy as np

from featureaudit.stats.pairwise import rank_rows

SURE_ROWS = 100


def class_weights(rows: np.ndarray) -> np.ndarray:
    """For comparing models: a class counts by its held-out rows, until they are enough.

    In a plain mean, the luck of a few rows would decide.
    """
    return np.minimum(rows, SURE_ROWS)


def auc(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The area under the ROC curve, along the last axis; NaN without both kinds of row."""
    found = positive.sum(axis=-1, dtype=float)
    pairs = found * (positive.shape[-1] - found)
    ahead = (rank_rows(scores) * positive).sum(axis=-1, dtype=float) - found * (found - 1) / 2
    return ahead / np.where(pairs > 0, pairs, np.nan)


def mean_auc(classes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each class against the rest, averaged by `class_weights`. `shares` is … × rows × classes."""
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
    return np.average(ahead / (found * (len(classes) - found)), weights=class_weights(found))


def r_squared(truth: np.ndarray, predicted: np.ndarray, guess: float) -> np.ndarray:
    """The share of squared error saved against always saying `guess`, along the last axis."""
    spread = ((truth - guess) ** 2).sum()
    return 1 - ((truth - predicted) ** 2).sum(axis=-1) / (spread or np.nan)


@dataclass(frozen=True, eq=False)
class Roc:
    """How well predictions put one class first. Equal predictions make a step, highest first."""

    steps: np.ndarray  # Of each row.
    found: np.ndarray  # The weight of the class at each step.
    others: np.ndarray

    @classmethod
    def of(cls, positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> "Roc":
        steps = np.unique(-scores, return_inverse=True)[1]
        sides = (np.bincount(steps, weights * side) for side in (positive, ~positive))
        return cls(steps, *sides)

    def auc(self, positive: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """With each row's influence on it (DeLong et al., 1988)."""
        found, others = self.found / self.found.sum(), self.others / self.others.sum()
        beaten, beating = 1 - others.cumsum() + others / 2, found.cumsum() - found / 2
        area = float(found @ beaten)
        own, other = (beaten - area) / self.found.sum(), (beating - area) / self.others.sum()
        return area, weights * np.where(positive, own[self.steps], other[self.steps])

    @property
    def ks(self) -> float:
        gaps = self.found.cumsum() / self.found.sum() - self.others.cumsum() / self.others.sum()
        return float(np.abs(gaps).max())

    @property
    def average_precision(self) -> float:
        precision = self.found.cumsum() / (self.found + self.others).cumsum()
        return float(precision @ self.found / self.found.sum())

    def lift(self, share: float) -> float:
        """The class's rate in that top share of the rows, over its rate in all."""
        rows, found = (np.append(0, w.cumsum()) for w in (self.found + self.others, self.found))
        return float(np.interp(share * rows[-1], rows, found) / found[-1] / share)


def explained_share(
    truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """R² against these rows' own mean, with each row's influence on it."""
    errors = weights * (truth - predicted) ** 2
    spreads = weights * (truth - np.average(truth, weights=weights)) ** 2
    left = errors.sum() / spreads.sum()
    return float(1 - left), (left * spreads - errors) / spreads.sum()
