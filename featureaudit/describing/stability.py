"""The target, and each feature's population stability index, period by period."""

import math

import numpy as np

from featureaudit.describing import outcome
from featureaudit.describing.bins import MOST_LEVELS
from featureaudit.result import Figure, Stability
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.distances import psi

MOST_PERIODS = 12  # As many as fit across a page.
# By chance alone, ten bins give a PSI of about 9 / rows, and 0.1 is read as a shift.
USUAL_ROWS, FEWEST_ROWS = 400, 150


def stability(scan: Scan) -> Stability | None:
    """None without a time column, or if the one that was inferred is set aside as a leak."""
    time, periods = scan.time, scan.periods
    if time is None or periods is None or len(periods.starts) < 2:
        return None
    if time.role != "time" and time in scan.aside:
        return None
    wanted = min(max(time.present // USUAL_ROWS, 2), MOST_PERIODS)
    step = math.ceil(len(periods.starts) / wanted)
    starts = np.arange(0, len(periods.starts), step)

    def counts(column: Column) -> np.ndarray:
        """Periods × coarse bins."""
        assert column.counts.by_period is not None
        return np.add.reduceat(column.counts.by_period[:, :-1], starts, axis=1).T

    rows = counts(time).sum(axis=1)
    outcomes: list[Figure] = []
    if scan.target and scan.classifies:
        if scan.target.plan.coarse_size == scan.target.size:  # Each class is counted by period.
            outcomes = outcome.rates(outcome.event_of(scan)[0], counts(scan.target)[:, :-1])
    elif scan.target:
        own = periods(time.values)
        groups = np.where(own < len(periods.starts), own // step, len(starts))
        outcomes = outcome.means(scan, groups, len(starts) + 1)[:-1]
    names = periods.names[::step]
    features = (column for column in scan.setting_aside(()).usable if column is not time)
    return Stability(
        unit=periods.unit.name,
        step=step,
        periods=tuple(names if time.show.values else map(str, range(1, len(names) + 1))),
        rows=tuple(rows.tolist()),
        outcomes=tuple(outcomes),
        psi={column.name: _indices(column, counts(column), rows) for column in features},
    )


def _indices(column: Column, counts: np.ndarray, rows: np.ndarray) -> tuple[Figure, ...]:
    """Each period against the whole table."""
    if not column.ordered and counts.shape[1] > MOST_LEVELS + 1:
        counts = np.add.reduceat(counts, [*range(MOST_LEVELS), counts.shape[1] - 1], axis=1)
    figures = psi(np.broadcast_to(counts.sum(axis=0), counts.shape), counts).round(4).tolist()
    return tuple(f if n >= FEWEST_ROWS else None for f, n in zip(figures, rows, strict=True))
