"""The charts that show a leak. They draw groups of rows, never single ones."""

from collections.abc import Sequence

import numpy as np

from featureaudit.checks.leakage.inquiry import Inquiry
from featureaudit.result import Plot, Series
from featureaudit.scanning.column import Column
from featureaudit.stats.counts import average_ranks, crosstab

MOST_BARS = 12
MOST_CLASSES = 6
GROUPS = 30
FEWEST_IN_GROUP = 4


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


def by_bins(inquiry: Inquiry, column: Column) -> Plot:
    target = inquiry.target
    title = f"{target.name} by {column.name}"
    return stacked(title, column.bin_names, target.bin_names[:-1], column.target_table)


def by_groups(inquiry: Inquiry, subject: str, names: Sequence[str], groups: np.ndarray) -> Plot:
    """The target's classes, or bins, within groups of the inquiry's rows."""
    table = crosstab(groups, inquiry.classes, (len(names), inquiry.class_count))
    target = inquiry.target
    return stacked(f"{target.name} by {subject}", names, target.bin_names[:-1], table)


def against(x_label: str, x: np.ndarray, y_label: str, y: np.ndarray, hidden: bool) -> Plot:
    """The mean of `y` in equal groups of rows ordered by `x`; as percentiles if `hidden`."""
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    if hidden:
        x, y = (100 * average_ranks(values) / len(values) for values in (x, y))
        x_label, y_label = f"{x_label} (percentile)", f"{y_label} (percentile)"
    count = int(np.clip(len(x) // FEWEST_IN_GROUP, 1, GROUPS))
    groups = np.array_split(np.argsort(x, kind="stable"), count)
    x_means, y_means = (tuple(float(v[group].mean()) for group in groups) for v in (x, y))
    return Plot(
        title=f"{y_label} against {x_label}",
        series=(Series(name=y_label, style="dots", x=x_means, y=y_means),),
        x_label=x_label,
        y_label=y_label,
        reading=f"Each dot is the mean of one of {count} equal groups of rows.",
    )
