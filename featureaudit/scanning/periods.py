"""The time axis, and the periods that it is cut into."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.scanning.outline import Outline


@dataclass(frozen=True)
class Periods:
    starts: np.ndarray  # In the time column's encoded values.

    @property
    def size(self) -> int:
        """The number of periods, and one more for rows without a time."""
        return len(self.starts) + 1

    def __call__(self, times: np.ndarray) -> np.ndarray:
        places = np.maximum(np.searchsorted(self.starts, times, side="right") - 1, 0)
        return np.where(np.isnan(times), self.size - 1, places)


def evident_time(outlines: Sequence[Outline]) -> Outline | None:
    """The column to use when `--time` is not given."""
    dates = [o for o in outlines if o.kind == "datetime" and o.role == "feature"]
    return min(dates, key=lambda outline: outline.missing, default=None)


def plan_periods(time: Outline, placeholders: tuple[float, ...]) -> Periods:
    known = time.levels[np.isfinite(time.levels) & ~np.isin(time.levels, placeholders)]
    return Periods(np.linspace(known[0], known[-1], 12, endpoint=False))
