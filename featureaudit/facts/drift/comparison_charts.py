"""The reference and the table, side by side."""

from collections.abc import Sequence

import numpy as np

from featureaudit.analyses.comparison import Comparison, Pair
from featureaudit.result import Grid, Plot, Series
from featureaudit.stats import distances

HEADER = ("Column", "PSI", "Jensen–Shannon", "KS", "Wasserstein")


def side_by_side(comparison: Comparison, pair: Pair) -> Plot:
    names, counts = pair.bins
    if pair.hidden:
        names = [f"{'level' if pair.by_level else 'bin'} {i + 1}" for i in range(len(names))]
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


def distance_row(
    name: str, counts: np.ndarray, ks: float | None, moved: float | None
) -> tuple[str, ...]:
    figures = (distances.psi(*counts), distances.jensen_shannon(*counts), ks, moved)
    return (name, *("" if figure is None else f"{figure:.3f}" for figure in figures))


def distance_table(pairs: Sequence[Pair]) -> Grid:
    rows = (distance_row(p.column.name, p.bins[1], p.ks, p.wasserstein) for p in pairs)
    return Grid(title="Distances", header=HEADER, rows=tuple(rows))
