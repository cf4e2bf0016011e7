"""The binning table of credit scoring: event rate, weight of evidence and information value."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from featureaudit.describing.bins import ShownBins
from featureaudit.result import BinningTable
from featureaudit.stats.chi_square import upper_tail

FEWEST_ROWS, SMALLEST_SHARE = 30, 0.05  # A bin that falls short of both joins a neighbour.
# Monotone bins are used if they lose no more than chance would, or no more than a trifle.
CHANCE, TRIFLE = 0.01, 0.05

Run = tuple[list[int], int, int]  # Neighbouring bins, their rows and their events.


def binning_table(shown: ShownBins, events: np.ndarray, fixed: bool = False) -> BinningTable:
    """`events` marks the target's classes that count as the event. `fixed` bins are not joined."""
    table = shown.column.target_table
    counts = np.column_stack([table.sum(axis=1), table[:, events].sum(axis=1)])
    if not fixed and shown.scale:
        each = shown.summed(counts).tolist()
        fewest = min(FEWEST_ROWS, SMALLEST_SHARE * int(counts[:, 0].sum()))
        runs = [([place], each[place][0], each[place][1]) for place in shown.scale]
        runs = _monotone(_large_enough(runs, max(fewest, 1)))
        shown = shown.joined([bins for bins, _, _ in runs])
    counts = shown.summed(counts)
    filled = counts[:, 0].nonzero()[0].tolist()
    rows, hits = counts[filled].T
    woe, iv = weights_of_evidence(rows - hits, hits)
    # A value with a bin to itself stands among the others, so it counts towards the trend.
    on_scale = range(len(shown.names) - 1) if shown.column.ordered else shown.scale
    steps = np.diff((hits / rows)[[place in on_scale for place in filled]])
    trend = "rising" if (steps >= 0).all() else "falling" if (steps <= 0).all() else "not monotone"
    return BinningTable(
        bins=tuple(shown.names[place] for place in filled),
        rows=tuple(rows.tolist()),
        events=tuple(hits.tolist()),
        woe=tuple(woe.round(6).tolist()),
        iv=tuple(iv.round(6).tolist()),
        trend=trend if steps.any() else "",
    )


def weights_of_evidence(others: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's ln(share of non-events / share of events), and its part of the information value.

    A bin that lacks either kind of row would weigh infinitely. It is given half a row of the
    rarer kind, and the other in the table's proportion, which keeps the sign right.
    """
    totals = np.array([others.sum(), events.sum()])
    added = ((others == 0) | (events == 0)) * 0.5 / totals.min()
    good, bad = others / totals[0], events / totals[1]
    woe = np.log((good + added) / (bad + added))
    return woe, (good - bad) * woe


def _together(left: Run, right: Run) -> Run:
    return left[0] + right[0], left[1] + right[1], left[2] + right[2]


def _large_enough(bins: Sequence[Run], fewest: float) -> list[Run]:
    runs: list[Run] = []
    for each in bins:
        runs.append(_together(runs.pop(), each) if runs and runs[-1][1] < fewest else each)
    if len(runs) > 1 and runs[-1][1] < fewest:
        runs[-2:] = [_together(*runs[-2:])]
    return runs


def _monotone(bins: list[Run]) -> list[Run]:
    """The best rising or falling fit, if the data supports it; otherwise the bins as they are."""
    if len(bins) < 3:
        return bins
    best = min((_pooled(bins, sign) for sign in (1, -1)), key=_deviance)
    full, flat = _deviance(bins), [reduce(_together, bins)]
    lost, whole = _deviance(best) - full, _deviance(flat) - full
    supported = lost <= TRIFLE * whole or upper_tail(len(bins) - len(best), lost) >= CHANCE
    return best if supported else bins


def _pooled(bins: Sequence[Run], sign: int) -> list[Run]:
    """Isotonic regression, by pooling adjacent violators."""
    runs: list[Run] = []
    for run in bins:
        while runs and sign * (run[2] * runs[-1][1] - runs[-1][2] * run[1]) <= 0:
            run = _together(runs.pop(), run)
        runs.append(run)
    return runs


def _deviance(runs: Sequence[Run]) -> float:
    cells = ((count, rows) for _, rows, events in runs for count in (events, rows - events))
    return -2 * sum(count * math.log(count / rows) for count, rows in cells if count)
