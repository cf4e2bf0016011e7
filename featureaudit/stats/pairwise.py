"""Association between every two columns at once, by matrix products. Rows are observations."""

from collections.abc import Callable, Sequence

import numpy as np

from featureaudit.stats.effect_sizes import correlation_ratio, cramers_v


def standardised(columns: np.ndarray, axis: int = 0) -> np.ndarray:
    """Mean 0 and standard deviation 1 along `axis`; NaN stays, and a constant becomes 0."""
    scores, gaps = columns.astype(np.result_type(columns, np.float32)), np.isnan(columns)
    gappy, rows = gaps.any(), columns.shape[axis] or 1
    if gappy:
        scores[gaps], rows = 0, np.maximum(rows - gaps.sum(axis, keepdims=True), 1)
    if scores.dtype == float:  # Raw values, whose squares could overflow.
        scores /= np.maximum(np.abs(scores).max(axis, keepdims=True, initial=0), 1e-300)
    scores -= scores.sum(axis, keepdims=True) / rows
    if gappy:
        scores *= ~gaps
    spread = np.sqrt((scores * scores).sum(axis, keepdims=True) / rows)
    scores /= np.where(spread > 64 * np.finfo(scores.dtype).eps, spread, np.inf)
    return np.where(gaps, np.nan, scores) if gappy else scores


def ranked(columns: np.ndarray) -> np.ndarray:
    return rank_rows(columns.T, float).T


def rank_rows(values: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """Ranks from 0 along the last axis, with ties averaged; NaN stays."""
    values = np.ascontiguousarray(values)
    order = np.argsort(values, axis=-1)
    ascending = np.take_along_axis(values, order, axis=-1)
    starts = np.ones(values.shape, bool)
    starts[..., 1:] = ascending[..., 1:] != ascending[..., :-1]
    first = np.flatnonzero(starts)
    lengths = np.diff(first, append=values.size)
    middles = np.repeat(first % values.shape[-1] + (lengths - 1) / 2, lengths)
    ranks: np.ndarray = np.empty(values.shape, dtype)
    np.put_along_axis(ranks, order, middles.reshape(values.shape), axis=-1)
    ranks[np.isnan(values)] = np.nan
    return ranks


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


def between_groups(codes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each centred column: the share of its variance between the groups, rows, and groups."""
    order = np.argsort(codes, kind="stable")
    starts = np.flatnonzero(np.diff(codes[order].astype(int), prepend=-1))
    across = scores.T.take(order, axis=1)
    known = ~np.isnan(across)
    across[~known] = 0
    sizes = np.add.reduceat(known, starts, axis=1, dtype=int)
    sums, total = np.add.reduceat(across, starts, axis=1, dtype=float), (across**2).sum(axis=1)
    share = (sums**2 / np.maximum(sizes, 1)).sum(axis=1) / np.where(total > 0, total, np.inf)
    return share, sizes.sum(axis=1), np.count_nonzero(sizes, axis=1)


def correlation_ratios(codes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """η of each `standardised` column on the groups `codes`, less what chance gives (Kelley)."""
    return correlation_ratio(*between_groups(codes, scores))


def indicators(codes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, Callable]:
    """Levels × rows, for all the columns; each one's levels; and a function that sums a table of
    levels × levels for each pair of columns."""
    blocks = [column == np.unique(column)[:, None] for column in codes]
    levels = np.array([len(block) for block in blocks])
    starts = np.cumsum(levels) - levels

    def by_pair(table: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.add.reduceat(table, starts, axis=0), starts, axis=1)

    return np.concatenate(blocks).astype(np.float32), levels, by_pair


def table_associations(codes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of coded columns: Cramér's V with Bergsma's correction, and the share of the
    smaller entropy that is mutual information, less what chance gives (Miller and Madow)."""
    rows = len(codes[0])
    cells, levels, by_pair = indicators(codes)
    joint = (cells @ cells.T).astype(float) / rows
    lift = joint / np.outer(joint.diagonal(), joint.diagonal())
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
