"""Predicting each row by the mean of the other rows in its group."""

import numpy as np


def held_out_means(
    groups: np.ndarray, y: np.ndarray, folds: int | None = 5, smoothing: float = 0.1
) -> np.ndarray:
    """From the other folds, or with no folds from all other rows. Each mean is shrunk towards the
    overall one, as if by `smoothing` more rows.
    """
    centred = y - y.mean()
    own_sums, own_rows = centred, np.ones(1)
    if folds:
        cells = groups * folds + np.arange(len(y)) % folds
        own_sums, own_rows = np.bincount(cells, centred)[cells], np.bincount(cells)[cells]
    sums, rows = np.bincount(groups, centred)[groups], np.bincount(groups)[groups]
    return y.mean() + (sums - own_sums) / (rows - own_rows + smoothing)


def explained_by(groups: np.ndarray, y: np.ndarray, folds: int | None = 5) -> float:
    """The held-out R² of the groups' means."""
    return (
        float(1 - np.mean((y - held_out_means(groups, y, folds)) ** 2) / y.var())
        if y.var()
        else 0.0
    )
