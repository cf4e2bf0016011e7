"""Steps in a series, told apart from noise, autocorrelation, trend and season.

The series is modelled as steps plus a Gaussian process. A step is kept only if the best process
with it explains the series clearly better than the best process without it, so whatever a slow or
periodic movement can explain is no step.
"""

from dataclasses import dataclass, replace

import numpy as np

from featureaudit.stats.processes import Background, Processes

MOST_STEPS = 10
WORTH_TRYING = 7.0  # A step that gains less than this cannot be one half of a real pair either.
STATIONARY_COST = 9.0
PRIOR_ROWS = 2.0  # Of each kind, added to a slice so that a share of 0 or 1 has odds.


@dataclass(frozen=True)
class Decomposition:
    cuts: np.ndarray  # The first slice after each step, in order.
    ends: np.ndarray  # The first slice by which each is complete.
    gains: np.ndarray  # The deviance that each saves: about the square of a z-score.
    jumps: np.ndarray
    structure: float  # The deviance that the process saves over white noise.
    season_gain: float  # The deviance that a season saves.
    season: np.ndarray  # Its estimate in each slice.


def decompose(
    background: Background, series: np.ndarray, penalty: float, stationary: bool = False
) -> Decomposition:
    """The steps that each save at least `penalty` in deviance, and what lies behind them. A
    `stationary` series is not expected to move by degrees.
    """
    fit = _Fit(background, series)
    fit.costs = fit.costs + stationary * STATIONARY_COST * (np.arange(len(fit.costs)) > 0)
    cuts = fit.pruned(fit.grown(min(WORTH_TRYING, penalty)), penalty)
    deviances = fit.deviances(cuts)
    best = int(deviances.argmin())
    jumps, season = fit.solve(cuts)[1][best], np.zeros(len(series))
    if background.waves is not None and (size := background.season_sizes[best]):
        pull = fit.pulls[best] - jumps @ background.rows(cuts)[best]
        season = background.waves @ (size * np.diff(background.waves, axis=0).T @ pull)
    # A step that falls inside a slice, or takes a few, shows as several that are one.
    parted = (np.diff(cuts) > max(len(series) // 36, 2)) | (jumps[1:] * jumps[:-1] < 0)
    groups = np.split(np.arange(len(cuts)), np.flatnonzero(parted) + 1) if cuts else []
    without = (fit.deviances(np.delete(cuts, group).tolist()).min() for group in groups)
    return Decomposition(
        cuts=np.array([cuts[group[0]] + 1 for group in groups], int),
        ends=np.array([cuts[group[-1]] + 1 for group in groups], int),
        gains=np.array(list(without)) - deviances[best],
        jumps=np.array([jumps[group].sum() for group in groups]),
        structure=float(deviances[0] - deviances[best]),
        season_gain=float(deviances[background.season_sizes == 0].min() - deviances[best]),
        season=season,
    )


def decompose_shares(
    background: Background, shares: np.ndarray, rows: float, penalty: float
) -> Decomposition:
    """The same for shares of about `rows` rows each. It is their log-odds that move: as it
    stands, a small share moves in bursts, which would pass for steps.
    """
    prior = PRIOR_ROWS / rows
    odds = np.log((shares + prior) / (1 - shares + prior))
    found = decompose(background, odds, penalty)
    plain, spans = odds - found.season, zip(found.cuts, found.ends, strict=True)
    middles = (
        np.array([plain[max(a - 3, 0) : a].mean() + plain[b : b + 3].mean() for a, b in spans]) / 2
    )

    def moved(old: np.ndarray, new: np.ndarray) -> np.ndarray:
        return (np.tanh(new / 2) - np.tanh(old / 2)) * (0.5 + prior)

    jumps = moved(middles - found.jumps / 2, middles + found.jumps / 2)
    return replace(found, jumps=jumps, season=moved(plain, odds))


def likeliest_step(processes: Processes, series: np.ndarray) -> tuple[int, float, float]:
    """The first slice after the single step that saves most, its gain and its jump."""
    cut = _Fit(processes, series).best_addition([])[0] + 1
    return cut, *step_at(processes, series, cut, np.array([], int))


def step_at(
    processes: Processes, series: np.ndarray, cut: int, others: np.ndarray
) -> tuple[float, float]:
    """The gain and the jump of a step at a place that something else suggested."""
    fit, cuts = _Fit(processes, series), [*(others - 1), cut - 1]
    jumps = fit.solve(cuts)[1][fit.deviances(cuts).argmin()]
    return float(fit.gains(cuts)[-1]), float(jumps[-1])


def deviance(processes: Processes, series: np.ndarray) -> float:
    """Of the best process, without steps."""
    return float(_Fit(processes, series).deviances([]).min())


class _Fit:
    """One series under every process at once. A cut here is a place among the differences."""

    def __init__(self, processes: Processes, series: np.ndarray) -> None:
        self.processes, self.costs = processes, processes.costs
        self.differences = np.diff(series)
        self.pulls = processes.times(self.differences)
        self.squares = self.pulls @ self.differences
        # A series without noise would make every wiggle certain.
        self.floor = 1e-6 * float(series.var()) * len(series) + 1e-300

    def solve(self, cuts: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each process: the steps' covariance, their sizes, and the squares left over."""
        inverse = np.linalg.inv(self.processes.rows(cuts)[:, :, cuts])
        jumps = (inverse @ self.pulls[:, cuts, None])[..., 0]
        return inverse, jumps, self.squares - (jumps * self.pulls[:, cuts]).sum(axis=1)

    def deviances(self, cuts: list[int]) -> np.ndarray:
        return self._deviance(self.solve(cuts)[2][:, None])[:, 0]

    def gains(self, cuts: list[int]) -> np.ndarray:
        """What leaving out each cut would cost."""
        inverse, jumps, left = self.solve(cuts)
        without = left[:, None] + jumps**2 / inverse.diagonal(axis1=1, axis2=2)
        return self._deviance(without).min(axis=0) - self._deviance(left[:, None]).min()

    def grown(self, least_gain: float) -> list[int]:
        """Cuts, added one at a time while the next gains enough."""
        cuts: list[int] = []
        while len(cuts) < min(MOST_STEPS, (len(self.differences) + 2) // 3):
            cut, gain = self.best_addition(cuts)
            if gain < least_gain:
                break
            cuts.append(cut)
        if len(cuts) > 1:
            for _ in range(len(cuts)):  # An early choice may be better placed given the later ones.
                cuts = [*cuts[1:], self.best_addition(cuts[1:])[0]]
        return cuts

    def pruned(self, cuts: list[int], penalty: float) -> list[int]:
        """Those that pay the penalty together, in order."""
        best, least = cuts, np.inf
        while True:
            if (cost := self.deviances(cuts).min() + penalty * len(cuts)) <= least:
                best, least = cuts, cost
            if not cuts:
                return sorted(best)
            cuts = np.delete(cuts, self.gains(cuts).argmin()).tolist()

    def best_addition(self, cuts: list[int]) -> tuple[int, float]:
        inverse, jumps, left = self.solve(cuts)
        links = self.processes.rows(cuts)
        pulls = self.pulls - (jumps[:, None] @ links)[:, 0]
        diagonals = self.processes.diagonals - ((inverse @ links) * links).sum(axis=1)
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


def noise_between_neighbours(series: np.ndarray) -> float:
    """The standard deviation of one value, judged so that steps and trends do not count."""
    return float(np.median(np.abs(np.diff(series)))) * 1.05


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
