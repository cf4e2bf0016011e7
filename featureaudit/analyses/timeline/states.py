"""Stretches in which a column is empty, or stuck at one value."""

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.timeline.change import Change, Trace
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.analyses.timeline.volume import gap_size
from featureaudit.scanning.column import Column
from featureaudit.stats.change_points import runs, standing_out
from featureaudit.stats.distances import cohens_h

SHORTEST = 0.005  # Of the rows.
STRAY_SHARE = 0.04  # A stretch may hold this share of other values.
FILLED = 0.75  # The share of a stretch of whole times that its run must cover.
OUTSTANDING = 3.0  # Against the column's other runs, which show how sticky it is.
SHORTEST_WINDOW = 30  # Rows. In fewer, a share is mostly chance.
MOSTLY_EMPTY, FEWEST_FILLED = 0.7, 10  # So sparse a column has little to lose.
LAST_ROWS = 8
SURPRISE = 12.0  # Minus the logarithm of the chance that some run in the column is as long.


def states_of(timeline: Timeline, column: Column) -> list[Change]:
    values = column.values[timeline.rows]
    empty = _empty_stretches(timeline, column, values)
    # Another date moves with the time, but it may still go missing.
    return (
        empty if column.kind == "datetime" else empty + _frozen_stretches(timeline, column, values)
    )


def absences(timeline: Timeline, present: np.ndarray, surprise: float) -> list[Change]:
    """Stretches in which the table has rows, but none of those flagged, once they have begun."""
    ticks = timeline.ticks
    absent = ~np.logical_or.reduceat(present, ticks[:-1])
    ticks, absent = ticks[absent.argmin() :], absent[absent.argmin() :]
    starts, stops = runs(absent)
    long = standing_out(lengths := stops - starts, OUTSTANDING)
    chance = (absent.sum() - lengths[long].sum() + 0.5) / (len(absent) - lengths[long].sum() + 1)
    bounds = (ticks[[starts[run], stops[run]]].tolist() for run in long)
    return [
        Change(
            column=timeline.time,
            kind="gap",
            start=start,
            stop=stop,
            size=gap_size((stop - start) / timeline.size),
            slack=round(3 / present.mean()),
            verb="has no rows",
        )
        for length, (start, stop) in zip(lengths[long], bounds, strict=True)
        if -length * np.log(chance) >= surprise
        and stop - start >= SHORTEST * timeline.size
        and _abrupt(present[ticks[0] : start])
        and not any(
            present[other].mean() < present.mean() / 5
            for other in timeline.a_year_apart(start, stop)
            if other.start >= ticks[0]
        )
    ]


def _abrupt(present: np.ndarray) -> bool:
    """Whether the last rows came at half the usual rate or more, and did not fade out."""
    seen = np.flatnonzero(present)[-LAST_ROWS:]
    return bool(len(seen) / (len(present) - seen[0]) >= present.mean() / 2)


def _empty_stretches(timeline: Timeline, column: Column, values: np.ndarray) -> list[Change]:
    absent = np.isnan(values)
    if not absent.any() or absent.all():
        return []
    stretches = _long_runs(
        timeline, np.arange(timeline.size), *_bridged(*runs(absent)), OUTSTANDING
    )
    free = outside(timeline, stretches)
    usual = (np.count_nonzero(absent & free) + 0.5) / (np.count_nonzero(free) + 1)
    trace = Trace("Missing", absent, "share")
    sparse = usual > MOSTLY_EMPTY or np.count_nonzero(~absent) < FEWEST_FILLED
    return [
        Change(
            column=column,
            kind="empty",
            start=start,
            stop=stop,
            size=float(cohens_h(usual, 1.0)),
            verb=_emptiness(column, column.raw[timeline.rows[start:stop]]),
            figures=f"otherwise {_missing_share(absent[free])} missing",
            trace=trace,
            doubtful=bool(sparse),
        )
        for start, stop in stretches
        if _surprising(stop - start, usual, timeline.size)
        and not _seasonal(timeline, absent, start, stop)
    ]


def _frozen_stretches(timeline: Timeline, column: Column, values: np.ndarray) -> list[Change]:
    places = np.flatnonzero(~np.isnan(values))
    repeats = np.diff(values[places]) == 0
    if np.count_nonzero(~repeats) < 10:  # It never varied from row to row, so it cannot freeze.
        return []
    starts, stops = runs(repeats)
    few = 2 if column.distinct <= 10 else 1  # Among few values, a lull makes a long run too.
    stretches = _long_runs(timeline, places, starts, stops + 1, OUTSTANDING * few)
    if not stretches:
        return []
    free = outside(timeline, stretches)[places]
    stickiness = (np.count_nonzero(repeats & free[1:]) + 0.5) / (np.count_nonzero(free) + 1)
    changes = []
    for start, stop in stretches:
        held = values[start:stop][~np.isnan(values[start:stop])]
        value = float(held[len(held) // 2])
        at_value = values == value
        usual = float(at_value[places[free]].mean()) if free.any() else 1.0
        # A dry summer is no stuck gauge, and neither is an office that is empty all weekend.
        at_rest = column.ordered and column.distinct > 2 and value == column.real[0][0]
        natural = usual > 0.8 or (usual > 0.2 and (at_rest or stickiness > 0.85))
        # Nor is it frozen if, by itself, it sometimes gets nearly as common.
        chance = max(usual, stickiness, _peak_share(at_value[places[free]], len(held) // 2))
        if natural or not _surprising(len(held) // few, chance, timeline.size):
            continue
        if _seasonal(timeline, at_value, start, stop):
            continue
        changes.append(
            Change(
                column=column,
                kind="frozen",
                start=start,
                stop=stop,
                size=float(cohens_h(usual, 1.0)),
                verb=f"is stuck at {[*column.show.examples([value]), 'one value'][0]}",
                trace=Trace("At the frozen value", at_value, "share"),
                values=(value,),
            )
        )
    return changes


def beyond_bursts(flags: np.ndarray, start: int, stop: int, surprise: float) -> bool:
    """Whether a run is surprising although flags may come in spells, or follow one another."""
    others = np.delete(flags, slice(start, stop))
    following = np.count_nonzero(others[1:] & others[:-1]) / (np.count_nonzero(others) + 3)
    chance = max(_peak_share(others, (stop - start) // 2), following)
    return bool(-(stop - start) * np.log(chance) >= surprise)


def _peak_share(flags: np.ndarray, rows: int) -> float:
    """The highest share of flags in so many consecutive rows."""
    sums, rows = np.cumsum(np.append(0, flags)), min(max(rows, SHORTEST_WINDOW), len(flags))
    return float((sums[rows:] - sums[:-rows]).max() / rows) if rows else 1.0


def _bridged(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lengths = stops - starts
    parted = starts[1:] - stops[:-1] > STRAY_SHARE * np.minimum(
        lengths[1:] + lengths[:-1], 5 * np.minimum(lengths[1:], lengths[:-1])
    )
    return starts[np.append(True, parted)], stops[np.append(parted, True)]


def _long_runs(
    timeline: Timeline, places: np.ndarray, starts: np.ndarray, stops: np.ndarray, factor: float
) -> list[tuple[int, int]]:
    """Runs among `places`, as stretches of whole times. A run at either end reaches that end."""
    lengths = stops - starts
    shortest = max(SHORTEST * timeline.size, 3)
    if lengths.max(initial=0) < shortest:
        return []
    bounds = []
    for run in standing_out(lengths, factor):
        start, stop = map(timeline.snapped, (places[starts[run]], places[stops[run] - 1] + 1))
        # A few rows in the midst of one time do not speak for all of its rows.
        if lengths[run] >= max(shortest, FILLED * np.ptp(np.searchsorted(places, [start, stop]))):
            bounds.append((start, stop))
    near = 0.002 * timeline.size
    ends = (
        (a if a > near else 0, b if b < timeline.size - near else timeline.size) for a, b in bounds
    )
    return [(start, stop) for start, stop in ends if shortest <= stop - start < timeline.size]


def outside(timeline: Timeline, stretches: list[tuple[int, int]]) -> np.ndarray:
    free = np.ones(timeline.size, bool)
    for start, stop in stretches:
        free[start:stop] = False
    return free


def _surprising(length: int, chance: float, rows: int) -> bool:
    return bool(-length * np.log(chance) >= SURPRISE + np.log(rows))


def _seasonal(timeline: Timeline, flags: np.ndarray, start: int, stop: int) -> bool:
    return any(flags[other].mean() > 0.8 for other in timeline.a_year_apart(start, stop))


def _missing_share(absent: np.ndarray) -> str:
    return phrasing.percent(float(absent.mean())) if absent.any() else "never"


def _emptiness(column: Column, raw: np.ndarray) -> str:
    written = raw[np.isin(raw, column.plan.placeholders)]
    if 2 * len(written) < len(raw):
        return "is empty"
    if len(shown := column.show.examples(np.unique(written).tolist())) == 1:
        return f"holds only the placeholder {shown[0]}"
    return "holds only placeholders"
