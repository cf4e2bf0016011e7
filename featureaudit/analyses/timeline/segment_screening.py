"""Which segments deserve a close look in which columns, at a cost that is linear in the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.analyses.segments import FEWEST_PEERS, Segmentation
from featureaudit.analyses.timeline.column_signals import compressed, has_levels
from featureaudit.analyses.timeline.screening import windows
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.stats.change_points import runs

BLOCKS = 24
WINDOWS = windows(BLOCKS)
SMALLEST = 0.4  # In standard deviations within the segment.
USUAL_Z = 2.3  # The median of a steady segment's largest z-score.
PRIOR_ROWS = 10  # A segment's variance leans on that of all, as if by so many rows.
SHORTEST_RUN = 3
NEARBY = 15  # Rows on each side.


@dataclass(frozen=True, eq=False)
class Panel:
    """The timeline by segment. Its scores hold one figure for each segment."""

    timeline: Timeline
    segments: Segmentation

    @cached_property
    def codes(self) -> np.ndarray:
        return self.segments.codes[self.timeline.rows]

    @cached_property
    def order(self) -> np.ndarray:
        """Places by segment, and within each by time."""
        order = np.argsort(self.codes.astype(np.int16), kind="stable")
        return order[: np.count_nonzero(self.codes < self.segments.size)]

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.codes * BLOCKS + np.arange(self.timeline.size) * BLOCKS // self.timeline.size

    @cached_property
    def _rows(self) -> np.ndarray:
        return self._sums(None)

    def _sums(self, figures: np.ndarray | None) -> np.ndarray:
        """Segments × blocks of time; last, the rows that are in no segment."""
        size = (self.segments.size + 1) * BLOCKS
        return np.bincount(self._cells, figures, size).reshape(-1, BLOCKS)

    def course_without(self, code: int, figures: np.ndarray) -> np.ndarray:
        """At each place, the mean of the other segments' nearby figures, less their own levels."""
        known = ~np.isnan(figures) & (self.codes != code)
        figures, reach = np.where(known, figures, 0.0), max(self.timeline.size // 400, NEARBY)
        centred = (figures - self._levels(figures, self._sums(known))) * known
        sums, rows = (
            np.cumsum(np.pad(each, (reach + 1, reach))) for each in (centred, known.astype(float))
        )
        width = 2 * reach + 1
        return (sums[width:] - sums[:-width]) / np.maximum(rows[width:] - rows[:-width], 1)

    def _levels(self, figures: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """At each place, the mean of its segment."""
        return (self._sums(figures).sum(axis=1) / np.maximum(rows.sum(axis=1), 1))[self.codes]

    def run_scores(self, column: Column, open_to: np.ndarray) -> np.ndarray:
        """The surprise of the longest run of missing or equal values at the `open_to` places."""
        order = self.order if open_to.all() else self.order[open_to[self.order]]
        values, codes = column.values[self.timeline.rows[order]], self.codes[order]
        absent, scores = np.isnan(values), np.zeros(self.segments.size)
        if absent.any():
            scores = self._surprise(absent, codes)
            values, codes = values[~absent], codes[~absent]
        return np.maximum(scores, self._surprise(values[1:] == values[:-1], codes[1:]))

    def _surprise(self, flags: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Minus the logarithm of the longest run's chance, by the segment's other rows."""
        size = self.segments.size
        if np.count_nonzero(flags) < SHORTEST_RUN:
            return np.zeros(size)
        bounds = np.searchsorted(codes, np.arange(size + 1))
        starts, stops = runs(np.insert(flags, bounds[1:], False))
        owners = np.searchsorted(bounds[1:] + np.arange(size), starts)
        longest = np.zeros(size, int)
        np.maximum.at(longest, owners, stops - starts)
        others = np.diff(bounds) - longest
        chance = (np.bincount(owners, stops - starts, size) - longest + 0.5) / (others + 1)
        return -np.log(chance) * longest * (others > 1)

    @property
    def usual_life(self) -> float:
        """The share of the table's rows between a segment's first and last, for the median one."""
        bounds = np.searchsorted(self.codes[self.order], np.arange(self.segments.size + 1))
        first, last = (self.order.take(at, mode="clip") for at in (bounds[:-1], bounds[1:] - 1))
        return float(np.median(last - first)) / self.timeline.size

    def absence_scores(self) -> np.ndarray:
        """The same for the longest run of the table's times without the segment, once it began."""
        size, edges = self.segments.size, self.timeline.ticks
        ticks = np.repeat(np.arange(len(edges) - 1), np.diff(edges))[self.order]
        codes = self.codes[self.order]
        last = np.diff(codes, append=size) > 0
        waits = np.where(last, len(edges) - 1, np.roll(ticks, -1)) - ticks
        longest = np.zeros(size, int)
        np.maximum.at(longest, codes, waits - 1)
        others = np.bincount(codes, waits, size) - longest
        chance = (others - np.bincount(codes, waits > 0, size) + 0.5) / (others + 1)
        return -np.log(chance) * longest

    def volume_scores(self) -> np.ndarray:
        """The largest z-score of its share of the rows over a run of blocks."""
        rows, total = self._rows, self._rows.sum(axis=0)
        shares = rows.sum(axis=1, keepdims=True) / total.sum()
        inside = total @ WINDOWS
        variances = shares * (1 - shares) * inside * (1 - inside / total.sum())
        return _among_peers(np.abs((rows - shares * total) @ WINDOWS) / np.sqrt(variances + 1))

    def step_scores(self, column: Column, open_to: np.ndarray) -> np.ndarray:
        """The largest z-score of a mean over a run of blocks, both against the segment's other
        rows and against the other segments.
        """
        return np.max([self._z(*signal) for signal in self._signals(column, open_to)], 0)

    def _signals(
        self, column: Column, open_to: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        """Figures that are zero where unknown, the known rows, and a variance to add."""
        figures = measured(self.timeline, column)
        absent = np.isnan(figures)
        known = open_to & ~absent
        rows = self._rows if known.all() else self._sums(known)
        figures = np.where(known, figures, 0.0)
        # An added row keeps a handful of rare values from looking certain.
        yield figures, rows, float(has_levels(column))
        if not has_levels(column):
            yield np.abs(figures - self._levels(figures, rows)) * known, rows, 0.0
        if absent.any():
            rows = self._rows if open_to.all() else self._sums(open_to)
            yield (absent & open_to).astype(float), rows, 1.0

    def _z(self, figures: np.ndarray, rows: np.ndarray, added: float) -> np.ndarray:
        sums, whole = self._sums(figures), np.maximum(rows.sum(axis=1, keepdims=True), 1)
        squares = self._sums(figures * figures) - sums**2 / np.maximum(rows, 1)
        freedom = np.maximum(rows - 1, 0).sum(axis=1)
        pooled = squares.sum() / max(freedom.sum(), 1)
        variances = ((squares.sum(axis=1) + PRIOR_ROWS * pooled) / (freedom + PRIOR_ROWS))[:, None]
        own = sums - rows * sums.sum(axis=1, keepdims=True) / whole
        apart = own - rows * (own.sum(axis=0) - own) / np.maximum(rows.sum(axis=0) - rows, 1)
        apart -= rows * apart.sum(axis=1, keepdims=True) / whole
        excess = np.minimum(np.abs(own @ WINDOWS), np.abs(apart @ WINDOWS))
        inside = rows @ WINDOWS
        exposure = inside * (1 - inside / whole)
        z = excess / np.sqrt(np.maximum(variances, 0) * exposure + added + 1e-12)
        return _among_peers(z, excess**2 >= (SMALLEST * exposure) ** 2 * variances)


def _among_peers(z: np.ndarray, large: np.ndarray | bool = True) -> np.ndarray:
    """Where every segment goes its own way, as by a season of its own, one must go much further."""
    largest = np.sort(z[:-1].max(axis=1))
    usual = largest[(len(largest) - 1) // 2] if len(largest) >= FEWEST_PEERS else 0.0
    return (z * large)[:-1].max(axis=1) / max(usual / USUAL_Z, 1.0)


@analysis
def measured(timeline: Timeline, column: Column) -> np.ndarray:
    """At each place: a number, with far values drawn in; or how common the label is."""
    values = column.values[timeline.rows]
    known = ~np.isnan(values)
    if not column.ordered:
        # The added term tells the commonest label from one that is as common.
        figures = np.log(column.bin_rows + 1)[column.codes[timeline.rows]] + (values == 0)
        return np.where(known, figures, np.nan)
    if known.any():
        values[known] = compressed(values[known])
    return values
