"""Boxes and density curves, measured on the sample."""

from collections.abc import Sequence

import numpy as np

from featureaudit.describing.profile import bulk
from featureaudit.result import Box, Densities
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MOST_ROWS = 30_000
MOST_CLASSES = 6
FEWEST_VALUES = 11  # With fewer, the cross plot already shows every value.
GRID_POINTS = 48
_QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


class _Spreads:
    def __init__(self, scan: Scan) -> None:
        self.target = scan.need_target()
        self.rows = scan.labelled(MOST_ROWS)
        self.sampled = len(self.rows) + self.target.infinite < self.target.bin_rows[:-1].sum()


class ClassSpreads(_Spreads):
    """A feature's spread in each of the largest classes."""

    def __init__(self, scan: Scan) -> None:
        super().__init__(scan)
        sizes, codes = self.target.bin_rows[:-1], self.target.codes[self.rows]
        largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
        self.classes = [
            (self.target.bin_names[c], self.rows[codes == c]) for c in largest if sizes[c]
        ]

    def of(self, column: Column) -> tuple[tuple[Box, ...], Densities | None]:
        if not column.show.values or not column.ordered or len(column.real[0]) < FEWEST_VALUES:
            return (), None
        groups = [np.sort(column.values[rows]) for _, rows in self.classes]
        groups = [values[: np.searchsorted(values, np.nan)] for values in groups]
        boxes = tuple(box(name, v) for (name, _), v in zip(self.classes, groups, strict=True))
        return boxes, _densities(column, groups)


class TargetSpreads(_Spreads):
    """A numeric target's spread in each bin: its percentile ranks, if its values are hidden."""

    def __init__(self, scan: Scan) -> None:
        super().__init__(scan)
        self.rows = self.rows[np.argsort(self.target.values[self.rows], kind="stable")]
        _, self.values = self.target.show.axis("", self.target.values[self.rows])

    def of(self, codes: np.ndarray, bins: np.ndarray, names: Sequence[str]) -> tuple[Box, ...]:
        codes = codes[self.rows]
        return tuple(box(n, self.values[codes == b]) for b, n in zip(bins, names, strict=True))


def box(label: str, values: np.ndarray) -> Box:
    """Of sorted values."""
    figures: list[float | None] = [None] * 6
    if len(values):
        places = _QUANTILES * (len(values) - 1)
        below, weight = places.astype(int), places % 1
        quantiles = values[below] * (1 - weight) + values[below + (weight > 0)] * weight
        figures = [*quantiles.tolist(), float((values / len(values)).sum())]
    low, q1, median, q3, high, mean = figures
    return Box(
        label=label, rows=len(values), low=low, q1=q1, median=median, q3=q3, high=high, mean=mean
    )


def _densities(column: Column, groups: list[np.ndarray]) -> Densities | None:
    """Gaussian kernel estimates over the bulk of the values, scaled so that the highest is 1."""
    low, high = bulk(column)
    step = high / (GRID_POINTS - 1) - low / (GRID_POINTS - 1)
    if not step > 0:
        return None
    # Narrower than the usual gap between values, the kernel would draw a comb.
    levels = column.real[0]
    gaps = np.diff(levels[(levels >= low) & (levels <= high)][:1000] / step)
    narrowest = max(1.0, float(np.median(gaps)) if len(gaps) else 0)
    curves = np.array([_curve(values, low, high, step, narrowest) for values in groups])
    if not curves.any():
        return None
    scaled = np.round(curves / curves.max(), 3).tolist()
    return Densities(low=low, high=high, curves=tuple(map(tuple, scaled)))


def _curve(
    values: np.ndarray, low: float, high: float, step: float, narrowest: float
) -> np.ndarray:
    inside = values[np.searchsorted(values, low) : np.searchsorted(values, high, side="right")]
    if not len(inside):
        return np.zeros(GRID_POINTS)
    places = (inside / 2 - low / 2) / (step / 2)
    counts = np.bincount(
        np.minimum(np.rint(places).astype(int), GRID_POINTS - 1), None, GRID_POINTS
    )
    width = max(0.9 * places.std() * len(places) ** -0.2, narrowest)  # Silverman's rule.
    grid = np.arange(GRID_POINTS)
    kernel = np.exp(-0.5 * ((grid[:, None] - grid) / width) ** 2)
    # Dividing by the kernel's weight on the grid keeps the curve from sagging at its ends.
    cell_widths = np.where((grid == 0) | (grid == GRID_POINTS - 1), 0.5, 1)
    return (kernel @ counts) / (kernel @ cell_widths) / len(values)
