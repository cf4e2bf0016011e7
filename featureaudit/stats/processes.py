"""The Gaussian processes that may lie behind a series: noise, autocorrelation, trend and season.

Each family gives, for all its members at once, the precision matrix of the differences between
neighbouring slices. Differences remove the unknown mean, and make each step a single outlier.
"""

from itertools import product
from typing import Protocol

import numpy as np

# AR(1) processes: the memory in slices (None: the whole series, as in a random walk), and the
# variance added in each slice, as a multiple of the variance of white noise.
AUTOREGRESSIONS = (
    *((1.5, size) for size in (0.7, 30.0)),
    *((6.0, size) for size in (0.15, 1.5)),
    *((None, size) for size in (0.004, 0.03, 0.2, 1.0, 30.0)),
)
CURVES = (1.0, 30.0)  # The variances of smooth curves.
SWINGS, SWING_SLICES = (30.0, 3000.0), 12  # Moves with momentum, as in a business cycle.
SEASONS = (0.5, 12.0)  # The variances of seasons, against the noise between neighbours.
# What each ingredient costs in deviance, for the sizes that were tried on its behalf.
INGREDIENT_COST = 2.0
FINE_MEMORIES = (2.0, 5.0, 12.0, 30.0, 80.0, 1e4)
FINE_SIZES = (0.002, 0.01, 0.03, 0.08, 0.2, 0.5, 1.5, 30.0)


class Processes(Protocol):
    costs: np.ndarray  # Each one's log-determinant, and the price of choosing it.
    diagonals: np.ndarray

    def times(self, differences: np.ndarray) -> np.ndarray:
        """Each precision matrix times the differences."""

    def rows(self, places: list[int]) -> np.ndarray:
        """Those rows of each precision matrix."""


class Background:
    """Every kind of process, white noise first, for a few slices of any spacing and size."""

    def __init__(self, times: np.ndarray, rows: np.ndarray, waves: np.ndarray | None) -> None:
        """`waves` is slices × periodic functions, each scaled by how large it is expected to be."""
        self.waves = waves
        processes = _processes(times, rows)
        covariances, costs = [c for c, _ in processes], [cost for _, cost in processes]
        sizes = [0.0] * len(processes)
        if waves is not None:
            season = _differenced(waves @ waves.T)
            for (covariance, cost), size in product(processes, SEASONS):
                sizes.append(size * float(np.median(covariance.diagonal())))
                covariances.append(covariance + sizes[-1] * season)
                costs.append(cost + INGREDIENT_COST)
        stack = np.array(covariances)
        roots = np.linalg.cholesky(stack)
        self.season_sizes = np.array(sizes)
        self.costs = 2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) + costs
        self._precisions = np.linalg.inv(stack)
        self.diagonals = self._precisions.diagonal(axis1=1, axis2=2).copy()

    def times(self, differences: np.ndarray) -> np.ndarray:
        return self._precisions @ differences

    def rows(self, places: list[int]) -> np.ndarray:
        return self._precisions[:, places]


class FineAutoregression:
    """Noise with an AR(1) process, for many slices that are taken to be evenly spaced and equal.

    Mirrored at its ends, such a process has independent sine waves as its components. So a
    precision matrix is never built: it is Toeplitz less Hankel in one Fourier transform.
    """

    def __init__(self, slices: int) -> None:
        memories, sizes = np.array(list(product(FINE_MEMORIES, FINE_SIZES))).T[..., None]
        kept, cosines = np.exp(-1 / memories), np.cos(np.pi * np.arange(1, slices) / slices)
        spectra = (2 - 2 * cosines) * (1 + sizes / (1 - 2 * kept * cosines + kept**2))
        self._weights = np.pad(1 / spectra, ((0, 0), (1, 1)))
        self._kernels = np.fft.irfft(self._weights)
        self.costs = np.log(spectra).sum(axis=1)
        self.diagonals = self._kernels[:, :1] - self._kernels[:, 2::2]

    def times(self, differences: np.ndarray) -> np.ndarray:
        mirrored = np.concatenate([[0], differences, [0], -differences[::-1]])
        return np.fft.irfft(self._weights * np.fft.rfft(mirrored))[:, 1 : len(differences) + 1]

    def rows(self, places: list[int]) -> np.ndarray:
        own, every = np.array(places, int)[:, None], np.arange(self.diagonals.shape[1])
        return self._kernels[:, abs(own - every)] - self._kernels[:, own + every + 2]


def _differenced(covariance: np.ndarray) -> np.ndarray:
    return np.diff(np.diff(covariance, axis=0), axis=1)


def _processes(times: np.ndarray, rows: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """Covariances of the differences, white noise first; and what choosing each costs."""
    places = (times - times[0]) / np.median(np.diff(times))
    apart, length = np.abs(places[:, None] - places), places[-1]
    white = _differenced(np.diag(rows.mean() / rows))
    slope = np.outer(np.diff(places), np.diff(places)) / length**2
    processes = [(white, 0.0), (white + 4 * slope, INGREDIENT_COST)]
    for memory, size in AUTOREGRESSIONS:
        reach = memory or 3 * length
        autoregression = _differenced(np.exp(-apart / reach)) * size * reach / 2
        drift = 0.0 if memory else size * length * 4 * slope
        processes.append((white + autoregression + drift, 2 * INGREDIENT_COST))
    curve = _differenced(np.exp(-((4 * apart / length) ** 2)))
    processes += [(white + size * (curve + 10 * slope), 2 * INGREDIENT_COST) for size in CURVES]
    swing = _differenced((1 + apart / SWING_SLICES) * np.exp(-apart / SWING_SLICES))
    processes += [(white + size * (swing + 30 * slope), 2 * INGREDIENT_COST) for size in SWINGS]
    return processes
