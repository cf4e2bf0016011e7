"""Gaps and jumps in the number of rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.signals import Signal
from featureaudit.analyses.timeline.timeline import Timeline, tick_edges
from featureaudit.scanning.clock import YEAR
from featureaudit.scanning.outline import DAY
from featureaudit.stats.change_points import STATIONARY_COST, decompose, standing_out

SHORTEST_GAP, SERIOUS_GAP = 0.005, 0.03  # Of the span.
OUTSTANDING = 3.0  # Against the usual waits: nights, weekends and holidays.
SMALLEST_RATIO = 1.4
SHORTEST_SIDE = 0.04  # Of the span.
FEW_ROWS = 6  # In a slice. With fewer, a random walk could not be told from a step.


def gaps(timeline: Timeline) -> list[Change]:
    """A gap's `start` is the first place after it."""
    starts = timeline.ticks[:-1]
    times = timeline.moments[starts]
    waits, span = np.diff(times), times[-1] - times[0]
    if len(waits) < 6:
        return []
    found = []
    for place in standing_out(waits, OUTSTANDING, most=min(6, len(waits) // 3)):
        # Rows may be sparse on one side, as in a table's early years.
        sides = waits[max(place - 20, 0) : place], waits[place + 1 : place + 21]
        usual = max(side.mean() for side in sides if len(side))
        regular = all(np.ptp(side) <= 0.2 * usual for side in sides if len(side))
        lost = waits[place] / usual - 1
        if lost < (1.5 if regular else 15) or waits[place] < SHORTEST_GAP * span:
            continue
        share = float((waits[place] - usual) / span)
        found.append(
            Change(
                column=timeline.time,
                kind="gap",
                start=int(starts[place + 1]),
                size=gap_size(share),
                verb="has no rows",
                figures=f"{phrasing.percent(round(share, 3))} of the time covered",
                # A yearly break is not reported, but the rate of rows must leave it out too.
                brief=timeline.calendar and _recurs(times, times[place], times[place + 1]),
                doubtful=not timeline.calendar
                or not 0.02 < starts[place + 1] / timeline.size < 0.98,
            )
        )
    return found


def gap_size(share: float) -> float:
    return min(share / SERIOUS_GAP, 1.0) + share


def gap_bounds(timeline: Timeline, gap: Change) -> tuple[float, float]:
    """The first and the last moment for which rows were due."""
    times = timeline.moments[timeline.ticks[:-1]]
    step = float(np.median(np.diff(times)))
    last, following = timeline.moments[[gap.start - 1, gap.start]]
    if timeline.calendar and step >= 28 * DAY:  # Months and years differ in length.
        months = round(step / YEAR * 12)
        ends = np.array([last, following]).astype(np.int64).astype("M8[s]").astype("M8[M]")
        first, final = (ends + np.array([months, 0])).astype("M8[s]").astype(float)
        return first, final - DAY
    if timeline.calendar and timeline.precision == "D" and following - last > 3 * DAY:
        return (last // DAY + 1) * DAY, (following // DAY - 1) * DAY
    return last + step, following - step


def _recurs(times: np.ndarray, start: float, stop: float) -> bool:
    """Whether the same weeks are empty in a neighbouring year, as between a sport's seasons."""
    margin = (stop - start) / 4
    for shift in (-YEAR, YEAR) if 14 * DAY <= stop - start < YEAR else ():
        low, high = np.searchsorted(times, [start + shift + margin, stop + shift - margin])
        if low == high and 0 < low < len(times):
            return True
    return False


def jumps(timeline: Timeline, known_gaps: list[Change], penalty: float) -> list[Change]:
    series = timeline.whole
    if len(series.edges) < 5:
        return []
    ticks, elapsed = _elapsed(timeline, known_gaps)
    at_edges = np.interp(series.edges, ticks, elapsed)
    rates = np.log(np.diff(series.edges) / np.diff(at_edges))
    if np.ptp(rates) < np.log(SMALLEST_RATIO):
        return []
    rates[[0, -1]] = rates[[1, -2]]  # The first and the last day are often partial.
    stationary = timeline.size < FEW_ROWS * len(rates)
    steps = decompose(series.slices.background, rates, penalty, stationary)
    edges = [0, *series.edges[(steps.cuts + steps.ends) // 2], timeline.size]
    sides, reach = np.diff(np.interp(edges, ticks, elapsed)), 3 * timeline.size / len(rates)
    found = []
    for i, (gain, jump) in enumerate(zip(steps.gains, steps.jumps, strict=True)):
        if (
            abs(jump) < np.log(SMALLEST_RATIO)
            or sides[i : i + 2].min() < SHORTEST_SIDE * elapsed[-1]
        ):
            continue
        before, edge, after = edges[i : i + 3]
        inside = (ticks >= max(before, edge - 8 * reach)) & (ticks <= min(after, edge + 8 * reach))
        if change := _jump(timeline, ticks[inside], elapsed[inside], edge, reach):
            found.append(
                replace(change, doubtful=bool(gain < 1.5 * penalty + stationary * STATIONARY_COST))
            )
    return found


def share_jumps(timeline: Timeline, own: np.ndarray, penalty: float) -> Iterator[Change]:
    """Steps in the share of the flagged rows that come from their own rate, not the others'."""
    ticks, elapsed = _elapsed(timeline, gaps(timeline))
    for cut in Signal(timeline.whole, own, "share", penalty, 0.0).cuts:
        spans = np.diff(np.interp([cut.before, cut.at, cut.after], ticks, elapsed))
        flagged = np.array([side.sum() + 0.5 for side in cut.sides(own)])
        rates = np.array([flagged, np.diff([cut.before, cut.at, cut.after]) + 1 - flagged]) / spans
        ratio, others = rates[:, 1] / rates[:, 0]
        mine = np.sign(cut.jump) * np.log(ratio) >= abs(np.log(ratio / others)) / 2
        lasts = spans.min() >= SHORTEST_SIDE * elapsed[-1]
        if mine and lasts and (change := _count_change(timeline, cut.at, float(ratio))):
            yield replace(change, slack=cut.slack)


def _elapsed(timeline: Timeline, known_gaps: list[Change]) -> tuple[np.ndarray, np.ndarray]:
    """Places, and the usual waits that have passed by each, with the gaps left out."""
    moments = timeline.moments
    if timeline.calendar and len(tick_edges(moments // DAY)) > 100:
        moments = moments // DAY * DAY
    ticks = tick_edges(moments)
    waits = np.diff(moments[ticks[:-1]])
    usual = np.median(waits)
    waits[np.isin(ticks[1:-1], [gap.start for gap in known_gaps])] = usual
    return ticks, np.cumsum([0, *waits, usual]) / usual


def _jump(
    timeline: Timeline, ticks: np.ndarray, elapsed: np.ndarray, edge: int, reach: float
) -> Change | None:
    """The likeliest change of a Poisson rate near `edge`."""
    near = np.flatnonzero(abs(ticks[1:-1] - edge) <= reach) + 1
    if not len(near):
        return None
    rows = np.array([ticks[near] - ticks[0], ticks[-1] - ticks[near]])
    rates = rows / np.array([elapsed[near] - elapsed[0], elapsed[-1] - elapsed[near]])
    best = int((rows * np.log(rates)).sum(axis=0).argmax())
    return _count_change(timeline, int(ticks[near[best]]), float(rates[1, best] / rates[0, best]))


def _count_change(timeline: Timeline, start: int, ratio: float) -> Change | None:
    factor = max(ratio, 1 / ratio)
    if factor < SMALLEST_RATIO:
        return None
    return Change(
        column=timeline.time,
        kind="count",
        start=start,
        size=float(np.log2(factor)),
        direction=1 if ratio > 1 else -1,
        slack=round(10 / np.log(factor) ** 2) + timeline.size // 150,
        verb=f"has {'more' if ratio > 1 else 'fewer'} rows",
        figures=f"{phrasing.number(ratio, 2)} times as many as before",
    )
