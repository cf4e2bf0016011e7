"""Association between every two columns at once, by matrix products. Rows are observations."""

from collections.abc import Sequence

import numpy as np

from featureaudit.stats.effect_sizes import correlation_ratio, cramers_v


def standardised(columns: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and standard deviation 1; NaN stays, and a constant becomes 0."""
    known = ~np.isnan(columns)
    rows = np.maximum(known.sum(axis=0), 1)
    filled = np.where(known, columns, 0.0)
    filled /= np.maximum(np.abs(filled).max(axis=0, initial=0), 1e-300)  # Squares can't overflow.
    filled -= filled.sum(axis=0) / rows
    filled *= known
    spread = np.sqrt(np.einsum("ij,ij->j", filled, filled) / rows)
    filled /= np.where(spread > 1e-14, spread, np.inf)
    filled[~known] = np.nan
    return filled


def ranked(columns: np.ndarray) -> np.ndarray:
    """Each column's ranks from 0, with ties averaged; NaN stays."""
    across = np.ascontiguousarray(columns.T)
    order = np.argsort(across, axis=1)
    ascending = np.take_along_axis(across, order, axis=1)
    starts = np.ones(across.shape, bool)
    starts[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
    first = np.flatnonzero(starts)
    lengths = np.diff(first, append=across.size)
    middles = np.repeat(first % across.shape[1] + (lengths - 1) / 2, lengths)
    ranks = np.empty(across.shape)
    np.put_along_axis(ranks, order, middles.reshape(across.shape), axis=1)
    ranks[np.isnan(across)] = np.nan
    return ranks.T


def correlations(scores: np.ndarray) -> np.ndarray:
    """Pearson's r of `standardised` columns, each pair on the rows that both have; 0 if none."""
    known = ~np.isnan(scores)
    if known.all():
        return np.clip(scores.T @ scores / len(scores), -1, 1)
    filled, present = np.where(known, scores, 0), known.astype(scores.dtype)
    rows = np.maximum(present.T @ present, 1)
    means = filled.T @ present / rows
    variances = (filled * filled).T @ present / rows - means**2
    variances[(variances < 1e-5) | (rows < 3)] = np.inf
    covariances = filled.T @ filled / rows - means * means.T
    return np.clip(covariances / np.sqrt(variances * variances.T), -1, 1)


def correlation_ratios(codes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """η of each `standardised` column on the groups `codes`, less what chance gives (Kelley)."""
    groups = (codes == np.unique(codes)[:, None]).astype(scores.dtype)
    known = ~np.isnan(scores)
    sizes, sums = groups @ known.astype(scores.dtype), groups @ np.where(known, scores, 0)
    rows, filled = sizes.sum(axis=0), np.count_nonzero(sizes, axis=0)
    explained = (sums**2 / np.maximum(sizes, 1)).sum(axis=0) / np.maximum(rows, 1)
    return correlation_ratio(explained, rows, filled)


def table_associations(codes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of coded columns: Cramér's V with Bergsma's correction, and the share of the
    smaller entropy that is mutual information, less what chance gives (Miller and Madow)."""
    rows = len(codes[0])
    blocks = [column == np.flatnonzero(np.bincount(column))[:, None] for column in codes]
    levels = np.array([len(block) for block in blocks])
    starts = np.cumsum(levels) - levels
    indicators = np.concatenate(blocks).astype(np.float32)
    joint = (indicators @ indicators.T).astype(float) / rows
    lift = joint / np.outer(joint.diagonal(), joint.diagonal())

    def by_pair(cells: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)

    freedom = np.outer(levels - 1, levels - 1)
    cramer = cramers_v(by_pair(joint * lift) - 1, rows, levels[:, None], levels)
    information, chance = by_pair(joint * np.log(np.where(joint, lift, 1))), freedom / (2 * rows)
    most = np.minimum.outer(information.diagonal(), information.diagonal()) - chance
    return cramer, np.clip((information - chance) / np.where(most > 1e-9, most, np.inf), 0, 1)


def inflation_factors(correlation: np.ndarray) -> np.ndarray:
    """Each column's VIF, 1 / (1 − R²) on all the others; very large for an exact combination."""
    return np.linalg.inv(correlation + 1e-9 * np.eye(len(correlation))).diagonal()


def clustered_order(similarity: np.ndarray) -> list[int]:
    """An order in which similar items are neighbours, by average linkage. For a few dozen."""
    members = [[item] for item in range(len(similarity))]
    between = similarity.astype(float)
    np.fill_diagonal(between, -np.inf)
    for _ in members[1:]:
        left, right = sorted(np.unravel_index(between.argmax(), between.shape))
        sizes = len(members[left]), len(members[right])
        between[left] = between[:, left] = np.average(between[[left, right]], 0, sizes)
        between[right] = between[:, right] = -np.inf
        members[left] += members[right]
    return members[0]
