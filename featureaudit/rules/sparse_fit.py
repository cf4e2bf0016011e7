"""Finds the few columns of a matrix whose weighted sum matches `y` on most rows.

Missing cells are NaN. The result is only a candidate: `formulas.py` judges it row by row.
"""

from collections.abc import Iterator

import numpy as np

MOST_TERMS = 40
MOST_PAIRED = 250
KEPT_SHARE = 0.55
ROUNDS = 4
HANDFUL = 12
HANDFULS = 6


def candidates(matrix: np.ndarray, y: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """Sets of columns, each with a mask of the rows that it fits best."""
    z, z_y = _standardised(matrix), _standardised(y[:, None])[:, 0]
    # An exact formula holds under any weights, and these keep far-out rows from steering it.
    weights = 1 / (1 + z_y**2 + 3 * np.mean(z**2, axis=1))
    yield from _trimmed(matrix, z, z_y, weights, np.ones(len(y), bool))
    if (rows := _rows_of_best_pair(z, z_y)) is not None:
        yield from _trimmed(matrix, z, z_y, weights, rows)


def _standardised(matrix: np.ndarray) -> np.ndarray:
    known = ~np.isnan(matrix)
    counts = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, matrix - np.nansum(matrix, axis=0) / counts, 0)
    spread = np.abs(centred).sum(axis=0) / counts
    return centred / np.where(spread > 0, spread, 1)


def _trimmed(
    matrix: np.ndarray, z: np.ndarray, y: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> Iterator[tuple[list[int], np.ndarray]]:
    """Least trimmed squares: choose and fit, keep the rows that fit best, and choose again."""
    chosen: list[int] = []
    for turn in range(ROUNDS):
        chosen = choose(z[rows], y[rows], weights[rows])
        complete = ~np.isnan(matrix[:, chosen]).any(axis=1)
        if not chosen or np.count_nonzero(rows & complete) < 2 * len(chosen) + 8:
            return
        for _ in range(3):
            rows = rows & complete
            misfit = np.abs(
                y - predict(z[:, chosen], solve(z[rows][:, chosen], y[rows], weights[rows]))
            )
            limit = np.quantile(misfit[complete], KEPT_SHARE)
            rows = misfit <= max(limit, 1e-9)
        rows &= complete
        if limit > (0.35, 0.2, 0.2, 0.2)[turn]:
            return
    yield chosen, rows


def solve(matrix: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted least squares: the coefficients, then the constant."""
    root = np.sqrt(weights / weights.sum())
    centre, middle = root**2 @ matrix, root**2 @ y
    design = (matrix - centre) * root[:, None]
    scale = np.linalg.norm(design, axis=0)
    scale[scale == 0] = 1
    slopes = np.linalg.lstsq(design / scale, (y - middle) * root)[0] / scale
    return np.append(slopes, middle - centre @ slopes)


def predict(matrix: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return matrix @ coefficients[:-1] + coefficients[-1]


def choose(z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> list[int]:
    """Add columns greedily, then take out those that the fit does not need."""
    root = np.sqrt(weights / weights.sum())
    z, y = (z - root**2 @ z) * root[:, None], (y - root**2 @ y) * root
    lengths, total = np.einsum("ij,ij->j", z, z), y @ y
    left, reach, remaining = lengths.copy(), z.T @ y, total
    basis = np.empty((0, z.shape[1]))
    chosen: list[int] = []
    idle = 0
    while len(chosen) < min(MOST_TERMS, len(y) // 4) and remaining > 1e-13 * total and idle < 3:
        gains = np.where(left > 1e-9 * lengths, reach**2 / np.maximum(left, 1e-300), 0)
        best = int(gains.argmax()) if chosen else _opening(z, y, gains)
        if gains.max() <= 0:
            break
        row = (z[:, best] @ z - basis[:, best] @ basis) / np.sqrt(left[best])
        reach = reach - row * reach[best] / np.sqrt(left[best])
        idle = idle + 1 if gains[best] < 0.02 * remaining else 0
        left, remaining = left - row**2, remaining - gains[best]
        basis = np.vstack([basis, row])
        chosen.append(best)
    return _pruned(z, y, chosen, max(remaining, 1e-12 * total))


def _opening(z: np.ndarray, y: np.ndarray, gains: np.ndarray) -> int:
    """The first column: one of the best pair, since neither part of a difference tells alone."""
    alone, total = int(gains.argmax()), y @ y
    if gains[alone] > 0.99 * total:
        return alone
    first, _, share = _best_pair(z[:, :MOST_PAIRED], y)
    return first if share * total > max(total / 2, gains[alone]) else alone


def _best_pair(z: np.ndarray, y: np.ndarray) -> tuple[int, int, float]:
    """The two centred columns that explain most of a centred `y`, and the share that they do."""
    unit = z / np.maximum(np.linalg.norm(z, axis=0), 1e-150)
    alike, alone = unit.T @ unit, unit.T @ y / max(np.linalg.norm(y), 1e-150)
    free = 1 - alike**2
    added = (alone - alike * alone[:, None]) ** 2 / np.maximum(free, 1e-9)
    shares = (alone[:, None] ** 2 + added * (free > 1e-9)) * (np.diag(alike)[:, None] > 0.5)
    first, second = np.unravel_index(shares.argmax(), shares.shape)
    return int(first), int(second), float(shares.max())


def _pruned(z: np.ndarray, y: np.ndarray, chosen: list[int], remaining: float) -> list[int]:
    gram, reach = z[:, chosen].T @ z[:, chosen], z[:, chosen].T @ y
    kept = list(range(len(chosen)))
    while len(kept) > 1:
        inverse = np.linalg.pinv(gram[np.ix_(kept, kept)], hermitian=True)
        losses = (inverse @ reach[kept]) ** 2 / np.maximum(np.diag(inverse), 1e-300)
        if losses.min() > remaining * max(0.02, 20 / len(y)):
            break
        remaining += losses.min()
        del kept[int(losses.argmin())]
    return [chosen[place] for place in kept]


def _rows_of_best_pair(z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """The rows that suit a pair of columns which fits some handful of rows almost perfectly.

    A few gross exceptions defeat least squares on all the rows, but leave most handfuls clean.
    """
    for start in range(0, min(len(y) - HANDFUL, HANDFULS * HANDFUL), HANDFUL):
        some, y_some = z[start : start + HANDFUL, :MOST_PAIRED], y[start : start + HANDFUL]
        first, second, share = _best_pair(some - some.mean(axis=0), y_some - y_some.mean())
        pair = [first, second]
        if share > 0.998:
            misfit = np.abs(y - predict(z[:, pair], solve(some[:, pair], y_some, np.ones(HANDFUL))))
            return misfit <= max(np.quantile(misfit, KEPT_SHARE), 1e-9)
    return None
