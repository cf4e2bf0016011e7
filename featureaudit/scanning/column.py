"""All that the scan knows of one column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.scanning.binning import Cuts
from featureaudit.scanning.disclosure import Disclosure
from featureaudit.scanning.encoding import without
from featureaudit.scanning.outline import Outline
from featureaudit.scanning.plan import ColumnPlan, real_levels
from featureaudit.scanning.second_pass import ColumnCounts
from featureaudit.stats.counts import equal_shares
from featureaudit.stats.information import entropy, mutual_information


@dataclass(eq=False, kw_only=True)
class Column(Outline):
    """`values`, `codes`, `raw` and `cells` are the sample: index them as `Scan` says."""

    plan: ColumnPlan
    counts: ColumnCounts  # Of every row.
    show: Disclosure  # Every value on its way to an output goes through here.

    @cached_property
    def values(self) -> np.ndarray:
        """The sample, encoded, with NaN for missing values, placeholders and infinities."""
        values = without(self.raw, self.plan.placeholders)
        return np.where(np.isinf(values), np.nan, values) if self.infinite else values

    @cached_property
    def codes(self) -> np.ndarray:
        """The sample's bins, from 0 to `size - 1`, which is "missing"."""
        return self.plan.binning(without(self.raw, self.plan.placeholders))

    @property
    def size(self) -> int:
        return self.plan.binning.size

    @cached_property
    def bin_rows(self) -> np.ndarray:
        return self.counts.by_target.sum(axis=1)

    @cached_property
    def bin_names(self) -> list[str]:
        binning = self.plan.binning
        if not self.show.values and isinstance(binning, Cuts) and not binning.each:
            return [*(f"bin {place}" for place in range(1, self.size)), "missing"]
        return binning.names(self.show) if self.present else ["", "missing"]

    @property
    def target_table(self) -> np.ndarray:
        """Bins × the target's bins, over every row whose target is known."""
        return self.counts.by_target[:, :-1]

    @cached_property
    def share_explained(self) -> float:
        """The share of the target's entropy that the column's bins remove."""
        table = self.target_table
        return mutual_information(table) / (entropy(table.sum(axis=0)) or 1.0)

    @property
    def placeholders(self) -> dict[float, int]:
        """The rows that hold each (encoded) placeholder."""
        return dict(zip(self.plan.placeholders, self.counts.placeholder_rows.tolist(), strict=True))

    @property
    def infinite(self) -> int:
        return self.counts.moments.infinite if self.counts.moments else 0

    @cached_property
    def real(self) -> tuple[np.ndarray, np.ndarray]:
        """`levels` and `level_rows` without placeholders and infinities."""
        levels, rows = real_levels(self, self.plan.placeholders)
        finite = np.isfinite(levels)
        return (levels, rows) if finite.all() else (levels[finite], rows[finite])

    @cached_property
    def percentiles(self) -> np.ndarray:
        """101 of them, or none. The extremes are exact; the rest are if `counted_exactly`."""
        moments = self.counts.moments
        if not moments or not len(self.real[0]):
            return np.array([])
        return np.array([moments.low, *equal_shares(*self.real, 100)[1:-1], moments.high])

    @cached_property
    def varies(self) -> bool:
        """Whether its rows differ at all, if only by being missing."""
        return len(self.real[0]) + bool(self.bin_rows[-1]) > 1
