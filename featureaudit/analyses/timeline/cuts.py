"""A step among the rows of a series, and its size."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from featureaudit.stats.chi_square import g_test, upper_tail

# How a step's size is measured: in standard deviations; likewise, for a share of the rows; in
# doublings of the signal's square; or as it stands.
Scale = Literal["deviations", "share", "doublings", "plain"]


@dataclass(frozen=True, eq=False)
class Cut:
    """`before`, `at` and `after` bound the two sides, as places in the series."""

    at: int
    gain: float
    jump: float
    before: int = 0
    after: int = 0
    size: float = 0.0
    slack: int = 0
    sudden: bool = False  # It was found in fine slices, and has passed their guards.

    def sides(self, figures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return figures[self.before : self.at], figures[self.at : self.after]

    def measured(self, figures: np.ndarray, scale: Scale, before: int, after: int) -> "Cut":
        old, new = figures[before : self.at], figures[self.at : after]
        middle = float(old.mean() + new.mean()) / 2
        pooled = float(old.var() * len(old) + new.var() * len(new)) / (after - before)
        if scale == "share":
            pooled = middle * (1 - middle)
        deviations = min(abs(self.jump) / (np.sqrt(pooled) + 1e-300), 20.0)
        size = abs(self.jump) if scale == "plain" else deviations
        if scale == "share":  # A burst that dies away has a large jump, but leaves no mark.
            lasting = np.sign(self.jump) * (new.mean() - old.mean())
            size = min(size, 1.5 * lasting / (np.sqrt(pooled) + 1e-300))
        if scale == "doublings":
            wide, narrow = middle + abs(self.jump) / 2, middle - abs(self.jump) / 2
            size = 2 * np.log2(wide / max(narrow, 1e-3 * wide, 1e-300) + 1e-300)
        rows = len(figures)
        slack = int(
            min(10 / max(deviations, 1e-3) ** 2 + rows / 120 / max(deviations, 1), rows / 12)
        )
        return replace(self, before=before, after=after, size=float(size), slack=slack)

    def shows_in_rows(self, figures: np.ndarray, scale: Scale, penalty: float) -> bool:
        """The rows must bear the step out too: slices may be few, uneven or far from normal."""
        sides = self.sides(figures)
        if scale == "share":
            table = np.array([[side.sum(), len(side) - side.sum()] for side in sides], float)
            return g_test(table) <= upper_tail(1, 0.8 * penalty)
        pooled = sum(side.var() * len(side) for side in sides) / (self.after - self.before)
        error = sum(
            (side.var() * len(side) + 5 * pooled) / (len(side) + 5) / len(side) for side in sides
        )
        return bool(self.jump**2 >= 0.7 * penalty * error)
