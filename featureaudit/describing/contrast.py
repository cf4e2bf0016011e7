"""Reads a cross plot: which bins differ most, and whether the rest is noise."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from featureaudit.phrasing import number, percent
from featureaudit.result import Box
from featureaudit.scanning.column import Column
from featureaudit.scanning.outline import show_moment
from featureaudit.stats.chi_square import upper_tail

CLEAR_Z = 2.33  # One test in a hundred passes this by chance.
RARER = "a rarer value"  # The bin "(others)", as a sentence names it.


class BinComparison:
    """Compares the bins on one outcome: the most affected class, or a numeric target's rank."""

    def __init__(
        self, column: Column, target: Column, bins: Sequence[str], table: np.ndarray,
        classes: np.ndarray | None,
    ) -> None:  # fmt: skip
        """`table` is bins × target bins, none empty; `classes` has their codes, if classes."""
        self.column, self.target, self.bins, self.classes = column, target, bins, classes
        self.rows = table.sum(axis=1)
        shares, overall = table / self.rows[:, None], table.sum(axis=0) / self.rows.sum()
        if classes is None:
            ranks = np.cumsum(overall) - overall / 2
            self.means, self.overall = shares @ ranks, 0.5
            self.variance = float(overall @ (ranks - 0.5) ** 2)
            return
        moved = self.rows @ (shares - overall) ** 2 / (overall * (1 - overall))
        self.focus = 1 if len(classes) == 2 else int(moved.argmax())
        self.means, self.overall = shares[:, self.focus], float(overall[self.focus])
        self.variance = self.overall * (1 - self.overall)

    @cached_property
    def statistic(self) -> float:
        """Pearson's chi-square for a class; Kruskal and Wallis's, on binned ranks, for a number."""
        between = float(self.rows @ (self.means - self.overall) ** 2)
        return between / self.variance if self.variance else 0.0

    @property
    def clear(self) -> bool:
        # The bar rises with the number of classes that the focus was picked from.
        picked_from = 1 if self.classes is None else len(self.classes) - 1
        z = math.sqrt(CLEAR_Z**2 + 2 * math.log(picked_from))
        return upper_tail(len(self.rows) - 1, self.statistic) < math.erfc(z / math.sqrt(2)) / 2

    def of_shares(self) -> str:
        assert self.classes is not None
        outcome = f"{self.target.name} is {self.target.bin_names[self.classes[self.focus]]}"
        if not self.clear:
            overall = f": {outcome} for {percent(self.overall)} overall"
            return (
                f"No clear difference between the bins{overall if len(self.classes) == 2 else ''}."
            )
        return f"{outcome} for {self._extremes(self.means, self.variance**0.5, percent)}."

    def of_means(self, boxes: Sequence[Box]) -> str:
        means = np.array([box.mean for box in boxes], float)
        if not self.clear or np.isfinite(means).sum() < 2:
            return f"No clear difference in {self.target.name} between the bins."
        if not self.target.show.values:
            places = self._extremes(means, 29, lambda rank: f"percentile {rank:.0f}")
            return f"{self.target.name} ranks on average at {places}."
        # The middle two thirds of the values span about two standard deviations.
        low, high = self.target.percentiles[[16, 84]]
        spell = show_moment if self.target.kind == "datetime" else number
        return f"{self.target.name} averages {self._extremes(means, high / 2 - low / 2, spell)}."

    def _extremes(self, means: np.ndarray, deviation: float, spell: Callable[[float], str]) -> str:
        """The highest bin against the lowest, judged warily so that a tiny bin is not named."""
        doubt = 2 * deviation / np.sqrt(self.rows)
        high = int(np.nanargmax(means - doubt))
        low = int(np.nanargmin(np.where(np.arange(len(means)) == high, np.nan, means + doubt)))
        if means[low] > means[high]:
            high, low = low, high
        first, second = (
            self.bins[place].removeprefix("= ").replace("(others)", RARER) for place in (high, low)
        )
        top, bottom = spell(float(means[high])), spell(float(means[low]))
        if self.classes is not None and _name_groups(first, second) and self.column.show.values:
            return f"{top} of {first} against {bottom} of {second}"
        return f"{top} where {self.column.name} is {first}, against {bottom} where it is {second}"

    def fewer_bins(self) -> int | None:
        """A smaller number of bins, if the plot zigzags visibly and by chance."""
        cut = len(self.rows) - (self.bins[-1] == "missing")
        if not self.column.ordered or cut < 6:
            return None
        means, rows = self.means[:cut], self.rows[:cut]
        steps = np.sign(np.diff(means))
        steps = steps[steps != 0]
        turns = int((steps[1:] != steps[:-1]).sum())
        error = math.sqrt(self.variance / np.median(rows))
        visible = error > 0.1 * means.max()
        if turns < 3 or not visible or error < means.std() / 3:
            return None
        return 3 if rows.sum() < 1_000 else 5


def _name_groups(*labels: str) -> bool:
    """Whether "40% of male" reads well, as "40% of yes" and "40% of 3 to 5" do not."""
    answers = {"yes", "no", "true", "false", "missing", "present", "other values", RARER}
    return all(len(s) > 1 and s[0].isalpha() and s.casefold() not in answers for s in labels)
