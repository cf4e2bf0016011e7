"""Mergeable moments and extremes of a column's finite values."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Moments:
    """Power sums are taken about a centre near the data, in units of its spread, for precision."""

    centre: float
    unit: float
    sums: np.ndarray  # Of the powers 0 to 4.
    low: float
    high: float
    zeros: int
    infinite: int

    @classmethod
    def of(cls, values: np.ndarray, centre: float, unit: float) -> "Moments":
        kept = np.isfinite(values)
        finite = values if kept.all() else values[kept]
        with np.errstate(over="ignore", invalid="ignore"):
            z = (finite - centre) / unit
            squares = z * z
            third, fourth = np.einsum("i,i", squares, z), np.einsum("i,i", squares, squares)
            sums = np.array([len(z), z.sum(), squares.sum(), third, fourth])
        low, high = float(finite.min(initial=np.inf)), float(finite.max(initial=-np.inf))
        infinite = 0 if finite is values else int(np.count_nonzero(np.isinf(values)))
        return cls(centre, unit, sums, low, high, int(np.count_nonzero(finite == 0)), infinite)

    def merge(self, other: "Moments") -> "Moments":
        return Moments(
            self.centre,
            self.unit,
            self.sums + other.sums,
            min(self.low, other.low),
            max(self.high, other.high),
            self.zeros + other.zeros,
            self.infinite + other.infinite,
        )

    def describe(self) -> tuple[float, float, float, float]:
        """Mean, sample standard deviation, skewness and excess kurtosis; NaN where undefined."""
        rows = self.sums[0]
        with np.errstate(all="ignore"):
            m1, m2, m3, m4 = self.sums[1:] / rows
            variance = max(m2 - m1**2, np.float64(0)) if self.high > self.low else np.float64(0)
            std = np.sqrt(variance * rows / (rows - 1)) * self.unit
            spread = variance or np.nan
            skewness = (m3 - 3 * m1 * m2 + 2 * m1**3) / spread**1.5
            kurtosis = (m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4) / spread**2 - 3
        return float(self.centre + m1 * self.unit), float(std), float(skewness), float(kurtosis)
