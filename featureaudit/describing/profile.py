"""A column's profile."""

import math

import numpy as np

from featureaudit.describing.bins import OTHERS, own_labels
from featureaudit.result import ColumnProfile, Distribution
from featureaudit.scanning.column import Column

MOST_LEVELS = 500
SHOWN_LEVELS = 12
HISTOGRAM_BINS = 24


def profile(column: Column) -> ColumnProfile:
    moments = column.counts.moments
    described = moments.describe() if moments and moments.sums[0] else (math.nan,) * 4
    mean, std, skewness, kurtosis = column.show.moments(described)
    levels, digests = column.show.stored_levels(_levels(column))
    return ColumnProfile(
        name=column.name,
        kind=column.kind,
        role=column.role,
        missing=column.missing,
        distinct=column.distinct,
        distinct_basis="exact" if column.counted_exactly else "sketched",
        placeholders=sum(column.placeholders.values()),
        zeros=moments.zeros if moments and column.kind != "datetime" else 0,
        infinite=column.infinite,
        hidden=not column.show.values,
        withheld=column.show.private,
        mean=mean,
        std=std,
        skewness=skewness,
        kurtosis=kurtosis,
        percentiles=column.show.figures(column.percentiles.tolist()),
        percentiles_basis="exact" if column.counted_exactly else "sampled",
        levels=levels,
        digests=digests,
        distribution=_distribution(column),
    )


def _levels(column: Column) -> dict[str, int]:
    """Rows by value, for the columns whose values a later audit compares one by one."""
    most = SHOWN_LEVELS if column.ordered else MOST_LEVELS
    if (
        column.distinct > most
        or column.kind in ("identifier", "text", "nested")
        or column.role == "group"
    ):
        return {}
    values, rows = column.real
    levels: dict[str, int] = {}
    for place in np.argsort(-rows, kind="stable"):
        name = column.show(values[place]) if column.ordered else column.labels[int(values[place])]
        levels[name] = levels.get(name, 0) + int(rows[place])
    return levels


def _distribution(column: Column) -> Distribution | None:
    values, rows = column.real
    if not len(values) or column.show.private:
        return None
    in_order, on_scale = (values, True) if column.ordered else own_labels(column, SHOWN_LEVELS)
    if column.ordered and len(values) > SHOWN_LEVELS:
        labels, counts = _histogram(column)
    else:
        own = values.searchsorted([value for value in in_order if value in values])
        labels, counts = [column.show(value) for value in values[own]], rows[own]
        if len(own) < len(values):
            labels, counts = [*labels, OTHERS], np.append(counts, rows.sum() - counts.sum())
    return Distribution(
        labels=tuple(labels),
        counts=tuple(counts.tolist()),
        ordered=bool(on_scale),
        basis="exact" if column.counted_exactly else "sampled",
    )


def bulk(column: Column) -> tuple[float, float]:
    """The range worth drawing: all of it, unless far values would squash the rest."""
    least, low, high, most = column.percentiles[[0, 1, 99, 100]].tolist()
    reach = high / 4 - low / 4
    if not reach:
        return least, most
    return (least if low - least <= reach else low), (most if most - high <= reach else high)


def _histogram(column: Column) -> tuple[list[str], np.ndarray]:
    """Equal-width bins over the bulk; the end bins take whatever lies beyond."""
    values, rows = column.real
    low, high = bulk(column)
    width = high / HISTOGRAM_BINS - low / HISTOGRAM_BINS
    bins = HISTOGRAM_BINS
    if column.whole and column.kind != "datetime":
        # Bins that hold unequal numbers of whole values would draw a comb.
        low, width = np.floor(low), np.ceil(width + 1 / bins)
        bins = int(high / width - low / width) + 1
    starts = 2 * (low / 2 + width / 2 * np.arange(bins))  # Halves cannot overflow.
    counts = np.add.reduceat(np.append(rows, 0), places := np.searchsorted(values, starts))
    counts[np.append(places[1:] == places[:-1], False)] = 0
    counts[0] += rows[: places[0]].sum()
    if not column.show.values:
        return [f"bin {place + 1}" for place in range(bins)], counts
    if column.kind == "datetime" and width > 86_400:
        starts = starts // 86_400 * 86_400
    return [column.show(start) for start in starts.tolist()], counts
