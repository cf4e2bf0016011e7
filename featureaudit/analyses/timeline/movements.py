"""Seasons, trends and fluctuations: what is left in a column once its steps are taken out."""

import numpy as np

from featureaudit.analyses.timeline.change import Movement, MovementKind
from featureaudit.analyses.timeline.column_signals import ColumnSignal
from featureaudit.analyses.timeline.timeline import Timeline

SMALLEST = 0.2  # The movement's standard deviation, as a share of the column's.


def movements_in(timeline: Timeline, tracked: ColumnSignal) -> list[Movement]:
    signal, steps = tracked.signal, tracked.signal.steps
    if steps.structure < signal.penalty:
        return []
    rows = np.diff(signal.series.edges)
    spread = float(signal.centred().std()) or np.inf
    found = []
    season = _spread(steps.season, rows) / spread
    if signal.seasonal and season >= SMALLEST:
        found.append(Movement(tracked.column, "season", season, tracked.trace(timeline)))
    course, weights = signal.course(signal.cuts)
    chance = (len(course) - 1) / rows.sum()
    size = np.sqrt(max((_spread(course, weights) / spread) ** 2 - 2 * chance, 0))
    if size >= SMALLEST:
        slope = np.corrcoef(course, np.arange(len(course)))[0, 1]
        kind: MovementKind = "fluctuates" if abs(slope) < 0.8 else "rises" if slope > 0 else "falls"
        kind = "mix" if tracked.kind == "shares" else kind
        found.append(Movement(tracked.column, kind, float(size), tracked.trace(timeline)))
    return found


def _spread(figures: np.ndarray, rows: np.ndarray) -> float:
    return float(np.sqrt(np.cov(figures, aweights=rows, ddof=0)))
