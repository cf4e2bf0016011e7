"""A column's bins as a report shows them: in order, and with only the labels that may be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.describing.order import scale_of
from featureaudit.scanning.binning import Cuts
from featureaudit.scanning.column import Column

MOST_LEVELS, MOST_ORDERED = 12, 40
OTHERS = "(others)"


@dataclass(frozen=True, eq=False)
class ShownBins:
    """The last is "missing". Some may be empty."""

    column: Column
    of: np.ndarray  # The shown bin of each of the column's own.
    names: list[str]
    scale: list[int]  # Those that lie on a scale, in its order.

    def summed(self, table: np.ndarray) -> np.ndarray:
        """A table with a row for each of the column's own bins, as one of the shown bins."""
        total = np.zeros((len(self.names), *table.shape[1:]), table.dtype)
        np.add.at(total, self.of, table)
        return total

    def joined(self, runs: Sequence[Sequence[int]]) -> "ShownBins":
        """With each run of neighbours on the scale as one bin."""
        into, names = np.arange(len(self.names)), list(self.names)
        for run in (run for run in runs if len(run) > 1):
            into[run], names[run[0]] = run[0], self._span(run[0], run[-1])
        kept = np.flatnonzero(into == np.arange(len(into)))
        scale = [new for new, old in enumerate(kept.tolist()) if old in self.scale]
        renamed = [names[place] for place in kept]
        return ShownBins(self.column, kept.searchsorted(into)[self.of], renamed, scale)

    def banded(self, most: int = 5) -> "ShownBins":
        """With no more bins than this along the scale."""
        runs = np.array_split(np.array(self.scale, int), most)
        return self.joined([run.tolist() for run in runs])

    def _span(self, first: int, last: int) -> str:
        binning, show = self.column.plan.binning, self.column.show
        if isinstance(binning, Cuts) and show.values and not binning.each:
            return binning.span(first, last, show)
        return f"{self.names[first]} to {self.names[last]}"


def shown_bins(column: Column) -> ShownBins:
    binning = column.plan.binning
    if isinstance(binning, Cuts) and not column.show.private:
        return ShownBins(column, np.arange(column.size), column.bin_names, binning.intervals)
    own, on_scale = own_labels(column, MOST_LEVELS - (column.size - 1 > MOST_LEVELS))
    of = np.full(column.size, len(own))
    of[own], of[-1] = range(len(own)), len(own) + 1
    names = [*map(column.show, own), OTHERS if own else "present", "missing"]
    return ShownBins(column, of, names, list(range(on_scale)))


def own_labels(column: Column, most: int) -> tuple[list[int], int]:
    """The labels that get a bar each, and how many of them, from the first, lie on a scale.

    Otherwise they are the `most` commonest. A scale is shown whole, since its thin end often
    matters most.
    """
    if column.show.values and column.distinct <= MOST_ORDERED:
        own = column.show.own_bars(column.size - 1)
        if scale := [own[place] for place in scale_of([column.labels[code] for code in own])]:
            return [*scale, *(code for code in own if code not in scale)], len(scale)
    return column.show.own_bars(min(most, column.size - 1)), 0
