"""The charts that show a leak. They draw groups of rows, never single ones."""

from collections.abc import Sequence

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.describing.bins import shown_bins
from featureaudit.result import Plot, Series
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import FEWEST_ROWS, strictest
from featureaudit.stats.counts import average_ranks, crosstab

MOST_BARS = 12
MOST_CLASSES = 6
GROUPS = 30


def stacked(title: str, groups: Sequence[str], names: Sequence[str], table: np.ndarray) -> Plot:
    """Rows per group, stacked by class; `table` is groups × classes."""
    groups, table = _fold(groups, table, MOST_BARS)
    names, by_class = _fold(names, table.T, MOST_CLASSES)
    return Plot(
        title=title,
        categories=tuple(groups),
        series=tuple(
            Series(name=name, style="bar", y=tuple(rows.tolist()))
            for name, rows in zip(names, by_class, strict=True)
        ),
        y_label="rows",
    )


def _fold(names: Sequence[str], table: np.ndarray, most: int) -> tuple[list[str], np.ndarray]:
    """The filled rows of the table, with the smallest added together past `most`."""
    sizes = table.sum(axis=1)
    filled = np.flatnonzero(sizes)
    if len(filled) <= most:
        return [names[place] for place in filled.tolist()], table[filled]
    kept = np.sort(np.argsort(-sizes, kind="stable")[: most - 1])
    rest = table.sum(axis=0) - table[kept].sum(axis=0)
    return [*(names[place] for place in kept.tolist()), "(others)"], np.vstack([table[kept], rest])


def by_bins(sample: Labelled, column: Column) -> Plot:
    target = sample.target
    title = f"{target.name} by {column.name}"
    shown = shown_bins(column)
    if len(shown.scale) > MOST_BARS:  # Folding the smallest together would hide the gradient.
        shown = shown.banded(MOST_BARS - 2)
    return stacked(title, shown.names, target.bin_names[:-1], shown.summed(column.target_table))


def by_groups(sample: Labelled, subject: str, names: Sequence[str], groups: np.ndarray) -> Plot:
    """The target's classes, or bins, within groups of the labelled rows."""
    table = crosstab(groups, sample.classes, (len(names), sample.class_count))
    target = sample.target
    return stacked(f"{target.name} by {subject}", names, target.bin_names[:-1], table)


def against(
    x_label: str, x: np.ndarray, y_label: str, y: np.ndarray, columns: Sequence[Column]
) -> Plot:
    """The mean of `y` in equal groups of rows ordered by `x`; both are made from the `columns`."""
    known, gate = np.isfinite(x) & np.isfinite(y), strictest(*(c.show for c in columns))
    (x_label, x), (y_label, y) = gate.axis(x_label, x[known]), gate.axis(y_label, y[known])
    count = int(np.clip(len(x) // FEWEST_ROWS, 1, GROUPS))
    groups = np.array_split(np.argsort(x, kind="stable"), count)
    x_means, y_means = (tuple(float(v[group].mean()) for group in groups) for v in (x, y))
    return Plot(
        title=f"{y_label} against {x_label}",
        series=(Series(name=y_label, style="dots", x=x_means, y=y_means),),
        x_label=x_label,
        y_label=y_label,
        reading=f"Each dot is the mean of one of {count} equal groups of rows.",
    )


def by_tenths(sample: Labelled, subject: str, order: np.ndarray) -> Plot:
    ranks = average_ranks(np.nan_to_num(order, nan=np.inf))
    tenths = np.where(np.isnan(order), 10, (ranks - 1) * 10 // np.sum(~np.isnan(order))).astype(int)
    names = [*(f"{10 * k}–{10 * k + 10}%" for k in range(10)), "missing"]
    return by_groups(sample, subject, names, tenths)
