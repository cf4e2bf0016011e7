"""The outcome's mean in the bins of many columns at once."""

from collections.abc import Iterator

import numpy as np

from featureaudit.models.inputs import BLOCK_CELLS
from featureaudit.models.response import Response


def bins_for(rows: int) -> int:
    """Few enough that each holds a steady mean; the bin for missing is one of them."""
    return int(np.clip(rows**0.5 / 2.5, 3, 16)) + 1


def cut(shares: np.ndarray, bins: int) -> np.ndarray:
    """Model inputs as codes below `bins`, with 0 for missing."""
    return np.clip(np.floor(shares * (bins - 1)) + 1, 0, bins - 1).astype(np.uint8) * (shares >= 0)


def blocks(columns: int, cells_each: int) -> Iterator[slice]:
    """Runs of columns that fit the processor's cache."""
    step = max(BLOCK_CELLS // max(cells_each, 1), 1)
    return (slice(start, start + step) for start in range(0, columns, step))


def bin_sums(
    codes: np.ndarray, bins: int, response: Response, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and the outcome's sum (or each class's count): columns × bins × 1 (or classes).

    `codes` is columns × those `rows`.
    """
    width, truth = len(codes), response.values[rows]
    cells = codes + np.arange(width)[:, None] * bins
    if response.classes:
        cells = cells * response.classes + truth
        table = np.bincount(cells.ravel(), minlength=width * bins * response.classes)
        table = table.reshape(width, bins, -1)
        return table.sum(axis=2, keepdims=True), table if response.multiclass else table[..., 1:]
    counts = np.bincount(cells.ravel(), minlength=width * bins)
    sums = np.bincount(cells.ravel(), np.tile(truth, width), width * bins)
    return counts.reshape(width, bins, 1), sums.reshape(width, bins, 1)


def explained(shares: np.ndarray, response: Response, rows: np.ndarray) -> np.ndarray:
    """The share of the outcome's variance that each column's bins explain, less chance's part.

    `shares` is columns × those `rows`.
    """
    bins, truth = bins_for(len(rows)), response.values[rows]
    total = (
        1 - ((np.bincount(truth) / len(rows)) ** 2).sum() if response.multiclass else truth.var()
    )
    found = []
    for block in blocks(len(shares), len(rows) + bins * response.classes):
        counts, sums = bin_sums(cut(shares[block], bins), bins, response, rows)
        excess = sums - counts * sums.sum(axis=1, keepdims=True) / len(rows)
        between = (excess**2 / np.maximum(counts, 1)).sum(axis=(1, 2)) / (total or np.inf)
        found.append((between - (counts > 0).sum(axis=(1, 2)) + 1) / len(rows))
    return np.concatenate(found)
