"""Steps in a series, told apart from noise, wander, trend and season.

The series is modelled as steps plus a Gaussian process. A step is kept only if the best process
with it explains the series clearly better than the best process without it, so whatever a slow or
periodic movement can explain is no step. Working on the differences between neighbours removes the
unknown mean, and makes each step a single outlier.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

MOST_STEPS = 10
WORTH_TRYING = 7.0  # A step that gains less than this cannot be one half of a real pair either.
# Wander: how many slices it is remembered for (None: for the whole series), and the variance that
# it adds in each slice, as a multiple of the variance of white noise.
WANDERS = (
    *((1.5, size) for size in (0.7, 30.0)),
    *((6.0, size) for size in (0.15, 1.5)),
    *((None, size) for size in (0.004, 0.03, 0.2, 1.0, 30.0)),
)
CURVES = (1.0, 30.0)  # The variances of smooth curves.
SWINGS, SWING_SLICES = (30.0, 3000.0), 12  # Wander with momentum, as in a business cycle.
SEASONS = (0.5, 12.0)  # The variances of seasons, against the noise between neighbours.
# What each ingredient costs in deviance, for the sizes that were tried on its behalf.
INGREDIENT_COST = 2.0
CALM_COST = 9.0


@dataclass(frozen=True)
class Steps:
    cuts: np.ndarray  # The first slice after each step, in order.
    ends: np.ndarray  # The first slice by which each is complete.
    gains: np.ndarray  # The deviance that each saves: about the square of a z-score.
    jumps: np.ndarray
    structure: float  # The deviance that the process saves over white noise.
    season_gain: float  # The deviance that a season saves.
    season: np.ndarray  # Its estimate in each slice.


class Background:
    """All the processes that may lie behind series measured in the same slices."""

    def __init__(self, times: np.ndarray, rows: np.ndarray, waves: np.ndarray | None) -> None:
        """`waves` is slices × periodic functions, each scaled by how large it is expected to be."""
        self._waves = waves
        processes = _processes(times, rows)
        covariances, costs = [c for c, _ in processes], [cost for _, cost in processes]
        self._season_sizes = [0.0] * len(processes)
        if waves is not None:
            season = _differenced(waves @ waves.T)
            for (covariance, cost), size in product(processes, SEASONS):
                self._season_sizes.append(size * float(np.median(covariance.diagonal())))
                covariances.append(covariance + self._season_sizes[-1] * season)
                costs.append(cost + INGREDIENT_COST)
        stack = np.array(covariances)
        roots = np.linalg.cholesky(stack)
        self._costs = 2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) + costs
        self._precisions = np.linalg.inv(stack)
        self._diagonals = self._precisions.diagonal(axis1=1, axis2=2).copy()

    def steps(self, series: np.ndarray, penalty: float, calm: bool = False) -> Steps:
        """The steps that each save at least `penalty` in deviance. A `calm` series is not
        expected to move by degrees.
        """
        fit = _Fit(self, series)
        fit.costs = fit.costs + calm * CALM_COST * (np.arange(len(fit.costs)) > 0)
        cuts: list[int] = []
        while len(cuts) < min(MOST_STEPS, (len(series) + 1) // 3):
            cut, gain = fit.best_addition(cuts)
            if gain < min(WORTH_TRYING, penalty):
                break
            cuts.append(cut)
        if len(cuts) > 1:
            for _ in range(len(cuts)):  # An early choice may be better placed given the later ones.
                cuts = [*cuts[1:], fit.best_addition(cuts[1:])[0]]
        best, least = cuts, np.inf
        while True:
            if (cost := fit.deviances(cuts).min() + penalty * len(cuts)) <= least:
                best, least = cuts, cost
            if not cuts:
                return self._describe(fit, sorted(best))
            cuts = np.delete(cuts, fit.gains(cuts).argmin()).tolist()

    def step_at(self, series: np.ndarray, cut: int, others: np.ndarray) -> tuple[float, float]:
        """The gain and the jump of a step at a place that something else suggested."""
        fit, cuts = _Fit(self, series), [*(others - 1), cut - 1]
        jumps = fit.solve(cuts)[1][fit.deviances(cuts).argmin()]
        return float(fit.gains(cuts)[-1]), float(jumps[-1])

    def _describe(self, fit: "_Fit", cuts: list[int]) -> Steps:
        deviances = fit.deviances(cuts)
        best = int(deviances.argmin())
        jumps = fit.solve(cuts)[1][best]
        season = np.zeros(len(fit.differences) + 1)
        if self._waves is not None and self._season_sizes[best]:
            pull = fit.pulls[best] - jumps @ self._precisions[best, cuts]
            weights = self._season_sizes[best] * np.diff(self._waves, axis=0).T @ pull
            season = self._waves @ weights
        plain = deviances[np.array(self._season_sizes) == 0].min()
        # A step that falls inside a slice, or takes a few, shows as several that are one.
        parted = (np.diff(cuts) > max(len(season) // 36, 2)) | (jumps[1:] * jumps[:-1] < 0)
        groups = np.split(np.arange(len(cuts)), np.flatnonzero(parted) + 1) if cuts else []
        without = (fit.deviances(np.delete(cuts, group).tolist()).min() for group in groups)
        return Steps(
            cuts=np.array([cuts[group[0]] + 1 for group in groups], int),
            ends=np.array([cuts[group[-1]] + 1 for group in groups], int),
            gains=np.array(list(without)) - deviances[best],
            jumps=np.array([jumps[group].sum() for group in groups]),
            structure=float(deviances[0] - deviances[best]),
            season_gain=float(plain - deviances[best]),
            season=season,
        )


class _Fit:
    """One series under every process at once. A cut here is a place among the differences."""

    def __init__(self, background: Background, series: np.ndarray) -> None:
        self.precisions, self.diagonals = background._precisions, background._diagonals
        self.costs = background._costs
        self.differences = np.diff(series)
        self.pulls = self.precisions @ self.differences
        self.squares = self.pulls @ self.differences
        # A series without noise would make every wiggle certain.
        self.floor = 1e-6 * float(series.var()) * len(series) + 1e-300

    def solve(self, cuts: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each process: the steps' covariance, their sizes, and the squares left over."""
        inverse = np.linalg.inv(self.precisions[:, cuts][:, :, cuts])
        jumps = (inverse @ self.pulls[:, cuts, None])[..., 0]
        return inverse, jumps, self.squares - (jumps * self.pulls[:, cuts]).sum(axis=1)

    def deviances(self, cuts: list[int]) -> np.ndarray:
        return self._deviance(self.solve(cuts)[2][:, None])[:, 0]

    def gains(self, cuts: list[int]) -> np.ndarray:
        """What leaving out each cut would cost."""
        inverse, jumps, left = self.solve(cuts)
        without = left[:, None] + jumps**2 / inverse.diagonal(axis1=1, axis2=2)
        return self._deviance(without).min(axis=0) - self._deviance(left[:, None]).min()

    def best_addition(self, cuts: list[int]) -> tuple[int, float]:
        inverse, jumps, left = self.solve(cuts)
        links = self.precisions[:, cuts]
        pulls = self.pulls - (jumps[:, None] @ links)[:, 0]
        diagonals = self.diagonals - ((inverse @ links) * links).sum(axis=1)
        diagonals[:, cuts] = np.inf
        saved = pulls**2 / diagonals
        deviances = self._deviance((left - saved.max(axis=1))[:, None])[:, 0]
        best = deviances.argmin()
        saved[best, cuts] = -1.0
        gain = self._deviance(left[:, None]).min() - deviances[best]
        return int(saved[best].argmax()), float(gain)

    def _deviance(self, squares: np.ndarray) -> np.ndarray:
        logs = np.log(np.maximum(squares, 0) + self.floor)
        return len(self.differences) * logs + self.costs[:, None]


def _differenced(covariance: np.ndarray) -> np.ndarray:
    return np.diff(np.diff(covariance, axis=0), axis=1)


def _processes(times: np.ndarray, rows: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """Covariances of the differences, white noise first; and what choosing each costs."""
    places = (times - times[0]) / np.median(np.diff(times))
    apart, length = np.abs(places[:, None] - places), places[-1]
    white = _differenced(np.diag(rows.mean() / rows))
    slope = np.outer(np.diff(places), np.diff(places)) / length**2
    processes = [(white, 0.0), (white + 4 * slope, INGREDIENT_COST)]
    for memory, size in WANDERS:
        reach = memory or 3 * length
        wander = _differenced(np.exp(-apart / reach)) * size * reach / 2
        drift = 0.0 if memory else size * length * 4 * slope
        processes.append((white + wander + drift, 2 * INGREDIENT_COST))
    curve = _differenced(np.exp(-((4 * apart / length) ** 2)))
    processes += [(white + size * (curve + 10 * slope), 2 * INGREDIENT_COST) for size in CURVES]
    swing = _differenced((1 + apart / SWING_SLICES) * np.exp(-apart / SWING_SLICES))
    processes += [(white + size * (swing + 30 * slope), 2 * INGREDIENT_COST) for size in SWINGS]
    return processes


def likeliest_cut(values: np.ndarray, candidates: np.ndarray) -> int:
    """The candidate that best parts the values into two groups, each with its own variance."""
    values = values - values.mean()
    sums, squares = np.cumsum(values), np.cumsum(values**2)
    spread = squares[-1] / len(values) + 1e-300
    before, after = candidates, len(values) - candidates
    sides = (
        (before, sums[before - 1], squares[before - 1]),
        (after, sums[-1] - sums[before - 1], squares[-1] - squares[before - 1]),
    )
    left = [np.maximum(square - total**2 / rows, 0) for rows, total, square in sides]
    # Each side's variance leans on the pooled one, or a few equal values would win.
    pooled = (left[0] + left[1]) / len(values) + 1e-4 * spread
    cost = sum(
        rows * np.log((own + 5 * pooled) / (rows + 5))
        for rows, own in zip((before, after), left, strict=True)
    )
    return int(candidates[np.argmin(cost)])


def runs(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of true flags starts, and where it stops."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]


def standing_out(lengths: np.ndarray, factor: float, most: int = 4) -> np.ndarray:
    """The places of the few lengths that are `factor` times as long as all the others."""
    order = np.argsort(-lengths, kind="stable")[: most + 1]
    longest = np.append(lengths[order], 0)[: most + 1]
    clear = longest[:-1] >= factor * longest[-1]
    return np.sort(order[: len(clear)][clear])
