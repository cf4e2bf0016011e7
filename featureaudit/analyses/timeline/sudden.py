"""Steps that come overnight in a column that is autocorrelated.

In a week such a column may move as far by itself, so the ordinary slices hide the step. Slices
several times finer show that none of its other moves was as quick.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from featureaudit.analyses.timeline.cuts import Cut
from featureaudit.analyses.timeline.recurrence import recurs
from featureaudit.analyses.timeline.timeline import Subseries, nearest
from featureaudit.stats.change_points import deviance, likeliest_step
from featureaudit.stats.processes import FineAutoregression

FINER = 1.8  # With fewer fine slices than this to an ordinary one, they show nothing new.
MOST_STEPS = 4
LEAST_PENALTY = 17.5  # A random walk gains this much on one of so many dates once in thirty tables.
LEEWAY = 6.0  # In deviance: how far two families of processes differ by their grids alone.
SMALLEST = 0.6  # In standard deviations of the slices. Prices have many sudden, small moves.
SPIKE = 4.0  # In standard deviations about the running median.
EDGE = 0.05  # Nearer to an end than this share of the slices, a step cannot be seen to last.
LASTING = 0.4  # The share of its jump that a step must keep.
UNDOING = 0.75  # The share of it that a move back must reach.
QUICK, PARTS = 4, 24  # The slices on each side of a quick move; and where the largest are sought.

_autoregression = lru_cache(maxsize=8)(FineAutoregression)


def sudden_cuts(series: Subseries, figures: np.ndarray, penalty: float) -> Iterator[Cut]:
    fine, penalty = series.fine, max(penalty, LEAST_PENALTY)
    if len(fine.edges) < FINER * len(series.edges):
        return
    close, broad = _without_spikes(fine.means(figures)), series.means(figures)
    rest, broad_rest = close, broad  # These lose each step as it is found.
    for _ in range(MOST_STEPS):
        first, gain, jump = likeliest_step(_autoregression(len(rest)), rest)
        at = int(fine.edges[first])
        # Where a season has sharp edges, to be sudden is nothing special.
        if gain < penalty or recurs(series.slices, broad, int(nearest(series.edges, at)), jump):
            return
        step = jump * series.shares_from(at)
        gain -= max(_explained(series, broad_rest, step) - LEEWAY, 0.0)
        real = _lasts(rest, first, jump) and not _is_burst(close, first, jump)
        rest, broad_rest = rest - jump * (np.arange(len(rest)) >= first), broad_rest - step
        if gain >= penalty and real and _stands_out(rest, jump) and not _after_gap(fine, first):
            yield Cut(fine.likeliest_place(figures, first, first), gain, jump, sudden=True)


def _without_spikes(means: np.ndarray) -> np.ndarray:
    """A running median keeps a step's edge, but not a spike."""
    medians = np.median(sliding_window_view(np.pad(means, 3, "reflect"), 7), axis=1)
    apart = np.abs(means - medians)
    return np.where(apart > SPIKE * np.quantile(apart, 0.9) / 1.645, medians, means)


def _explained(series: Subseries, level: np.ndarray, step: np.ndarray) -> float:
    """The part of a step's gain that is owed to seasons and curves, which autoregression lacks."""
    plain, rich = (
        deviance(processes, level) - deviance(processes, level - step)
        for processes in (_autoregression(len(level)), series.slices.background)
    )
    return plain - rich


def _lasts(means: np.ndarray, first: int, jump: float) -> bool:
    """Whether it stays for a while, and then either for longer or on the whole."""
    size = len(means)
    if min(first, size - first) < EDGE * size:
        return False
    soon, *later = (
        (means[first : first + reach].mean() - means[max(first - reach, 0) : first].mean()) / jump
        for reach in (size // 36, size // 12, size)
    )
    return bool(min(soon, max(later)) >= LASTING)


def _is_burst(means: np.ndarray, first: int, jump: float) -> bool:
    """Whether the series moves nearly as far the other way just before or after."""
    beside = means[max(first - 4 * QUICK, 0) : first + 4 * QUICK] / jump
    course = sliding_window_view(beside, QUICK).mean(axis=1)
    return bool((np.maximum.accumulate(course) - course).max() >= UNDOING)


def _stands_out(rest: np.ndarray, jump: float) -> bool:
    """Real series have heavy tails, so a jump is held against their third largest quick move."""
    moves = np.abs(np.convolve(rest, np.repeat([1, -1], QUICK) / QUICK, "valid"))
    largest = np.sort([part.max() for part in np.array_split(moves, PARTS)])
    return bool(abs(jump) >= max(largest[-3], SMALLEST * rest.std()))


def _after_gap(fine: Subseries, first: int) -> bool:
    """The column goes on moving while no rows are written."""
    waits = np.diff(fine.slices.times)
    return bool(waits[first - 1] > max(5 * np.median(waits), 0.01 * waits.sum()))
