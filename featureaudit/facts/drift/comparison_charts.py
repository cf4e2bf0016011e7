"""The reference and the table, side by side."""

from collections.abc import Sequence

import numpy as np

from featureaudit.analyses.comparison import ColumnComparison, Comparison
from featureaudit.result import Plot, Series
from featureaudit.stats import distances


def side_by_side(comparison: Comparison, pair: ColumnComparison) -> Plot:
    labels, counts = pair.bins
    noun = "level" if pair.by_level else "bin"
    names = [label or f"{noun} {place}" for place, label in enumerate(labels, 1)]
    return share_bars(comparison, pair.column.name, names, distances.shares_of(counts))


def share_bars(
    comparison: Comparison, title: str, names: Sequence[str], shares: np.ndarray
) -> Plot:
    sides = (comparison.reference.role.capitalize(), "This table")
    return Plot(
        title=title,
        series=tuple(
            Series(name=name, style="bar", y=tuple(row.tolist()))
            for name, row in zip(sides, shares, strict=True)
        ),
        categories=tuple(names),
        y_label="Share of rows",
        y_scale="share",
        side_by_side=True,
        reading=f"Unequal bars show where this table differs from {comparison.name}.",
    )
