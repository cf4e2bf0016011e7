"""Which columns deserve a close look. The screen uses the counts of every row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from featureaudit.scanning.column import Column

SMALLEST_SHARE = 0.012  # In a large table, smaller differences are certain but of no use.
BATCH = 500


def _period_counts(columns: Sequence[Column]) -> Iterator[tuple[list[int], np.ndarray]]:
    """Columns × bins × periods, in batches of one shape, with each column's place in `columns`."""
    by_shape = defaultdict(list)
    for place, column in enumerate(columns):
        assert column.counts.by_period is not None
        by_shape[len(column.counts.by_period)].append((place, column.counts.by_period[:, :-1]))
    for alike in by_shape.values():
        for start in range(0, len(alike), BATCH):
            places, tables = zip(*alike[start : start + BATCH], strict=True)
            yield list(places), np.array(tables, np.float32)


def drift_scores(columns: Sequence[Column]) -> np.ndarray:
    """For each column, the largest z-score of a set of bins over a run of periods."""
    scores = np.zeros(len(columns))
    for places, counts in _period_counts(columns):
        scores[places] = _largest_z(counts)
    return scores


def _largest_z(counts: np.ndarray) -> np.ndarray:
    below = counts[:, :-1].cumsum(axis=1)
    bins = below.shape[1]
    middles = [below[:, -1 - edge] - below[:, edge - 1] for edge in range(2, min(bins // 2, 4))]
    sets = np.concatenate([counts, below, *(middle[:, None] for middle in middles)], axis=1)
    rows = counts[0].sum(axis=0)
    spans = windows(len(rows))
    inside, total = rows @ spans, rows.sum()
    spans = spans[:, (useful := (inside > 0) & (inside < total))]
    inside = inside[useful]
    shares = sets.sum(axis=2, keepdims=True) / total
    excess = np.abs(sets @ spans - shares * inside)
    exposure = inside * (1 - inside / total)
    # The added row keeps a handful of rare values from looking certain.
    scores = excess / np.sqrt(shares * (1 - shares) * exposure + 1)
    large = excess / exposure >= np.minimum(SMALLEST_SHARE + shares / 10, shares / 2)
    return (scores * large).max(axis=(1, 2), initial=0.0)


def windows(periods: int) -> np.ndarray:
    """Periods × windows: each beginning of the span, each period, and runs of a few."""
    bounds = [(0, stop) for stop in range(2, periods)]
    for length in (1, 4, 12):
        bounds += [(start, start + length) for start in range(0, periods, max(length // 2, 1))]
    starts, stops = np.array(bounds).T
    places = np.arange(periods)[:, None]
    return ((places >= starts) & (places < stops)).astype(np.float32)
