"""Abrupt changes in a column's level, spread, shape, unit, shares or missingness."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from featureaudit import phrasing
from featureaudit.checks.drift.history.change import Change, Kind, Trace
from featureaudit.checks.drift.history.signals import Cut, Signal
from featureaudit.checks.drift.history.timeline import Series, Timeline
from featureaudit.measures.units import UnitChange, unit_change
from featureaudit.scanning.column import Column

SMALLEST, SMALLEST_IN_TARGET = 0.25, 0.12
SMALLEST_DOUBLING = 0.45  # A spread about 1.4 times as wide.
SECONDARY_PENALTY = 4.0  # Spread and shape are noisier, and less often what went wrong.
MOST_SHARES = 6
FEW_VALUES = 10
LONGEST_EPISODE, SHORT, BRIEF = 0.25, 0.08, 0.025  # Shares of the rows.
CLEAR_MARGIN = 4.0  # In deviance, beyond the penalty.


@dataclass(frozen=True, eq=False)
class Watch:
    """A signal, and what it stands for."""

    column: Column
    kind: Kind
    signal: Signal
    values: np.ndarray  # Of the series.
    label: str = ""  # The level whose share it follows.

    def trace(self, timeline: Timeline) -> Trace:
        shares = self.signal.scale == "share"
        figures = timeline.spread(
            self.signal.series, self.signal.figures if shares else self.values
        )
        return Trace(self.label, figures, "share" if shares else "values")


def has_levels(column: Column) -> bool:
    few = column.distinct <= FEW_VALUES and column.whole
    return not column.ordered or column.distinct <= 2 or few


def watches(column: Column, series: Series, values: np.ndarray, penalty: float) -> list[Watch]:
    smallest = SMALLEST_IN_TARGET if column.role == "target" else SMALLEST
    if has_levels(column):
        return list(_share_watches(column, series, values, penalty, smallest))
    level = Signal(series, tamed(column, values), "deviations", penalty, smallest)
    centred = level.centred().astype(np.float32)
    penalty += SECONDARY_PENALTY
    spread = Signal(series, np.sqrt(np.abs(centred)), "doublings", penalty, SMALLEST_DOUBLING)
    bounds = sorted({0, *(cut.at for s in (level, spread) for cut in s.cuts), len(values)})
    parts = (centred[start:stop] for start, stop in pairwise(bounds))
    # Two points of the characteristic function: the sine follows skew, and the cosine peakedness.
    angles = np.concatenate([2 * part / (part.std() or 1.0) for part in parts])
    shapes = (Signal(series, f(angles), "deviations", penalty, 0.3) for f in (np.cos, np.sin))
    return [
        Watch(column, "level", level, values),
        Watch(column, "spread", spread, values),
        *(Watch(column, "shape", shape, values) for shape in shapes),
    ]


def missing_watch(column: Column, series: Series, values: np.ndarray, penalty: float) -> Watch:
    signal = Signal(series, np.isnan(values), "share", penalty, SMALLEST)
    return Watch(column, "missing", signal, values, "Missing")


def tamed(column: Column, values: np.ndarray) -> np.ndarray:
    """Far values are drawn in, and a skewed amount is put on a logarithmic scale."""
    marks = column.percentiles[[1, 10, 50, 90, 99]]
    size = float(np.abs(marks).max()) or float(np.abs(column.percentiles).max())
    values, marks = values / size, marks / size
    if marks[0] >= 0 and marks[4] - marks[2] > 3 * (marks[2] - marks[0]):
        positive = column.percentiles[column.percentiles > 0] / size
        floor = positive[len(positive) // 10] / (1 if marks[0] == 0 else 4)
        values, marks = np.log(np.maximum(values, 0) + floor), np.log(marks + floor)
    scale = (marks[3] - marks[1]) or (marks[4] - marks[0]) or 1.0
    return np.arcsinh((np.clip(values, -1e100, 1e100) - marks[2]) / scale)


def _share_watches(
    column: Column, series: Series, values: np.ndarray, penalty: float, smallest: float
) -> Iterator[Watch]:
    known, rows = column.real
    order = np.argsort(-rows, kind="stable")[:MOST_SHARES]
    if len(known) == 2:
        order = order[1:]
    for value in known[order].tolist():
        flags = values == value
        if max(5, 0.002 * len(flags)) <= np.count_nonzero(flags) < len(flags):
            signal = Signal(series, flags, "share", penalty + np.log(len(order)), smallest)
            yield Watch(column, "shares", signal, values, column.show(value))


def changes_in(timeline: Timeline, watch: Watch) -> list[Change]:
    """Each step as a change; a step that is soon undone makes one change with its undoing."""
    cuts, changes = list(watch.signal.cuts), []
    while cuts:
        cut = cuts.pop(0)
        change = step_change(timeline, watch, cut)
        if cuts and abs(cut.jump + cuts[0].jump) < 0.5 * max(abs(cut.jump), abs(cuts[0].jump)):
            stop = timeline.snapped(watch.signal.series.places[cuts[0].at])
            share = (stop - change.start) / timeline.size
            if share <= LONGEST_EPISODE:
                slight = share < SHORT and change.size < 2
                change = replace(change, stop=stop, doubtful=change.doubtful or slight)
                cuts.pop(0)
        changes.append(change)
    return changes


def step_change(timeline: Timeline, watch: Watch, cut: Cut) -> Change:
    series = watch.signal.series
    unit = _unit(watch, cut) if watch.kind in ("level", "spread") else None
    verb, figures = (f"changes unit ({unit.name})", "") if unit else _wording(watch, cut)
    shorter = min(cut.at - cut.before, cut.after - cut.at)
    return Change(
        column=watch.column,
        kind="unit" if unit else watch.kind,
        start=timeline.snapped(series.places[cut.at]),
        size=max(cut.size, 2.0) if unit else cut.size,
        slack=cut.slack,
        verb=verb,
        figures=figures or _medians(watch, cut),
        trace=watch.trace(timeline),
        doubtful=not unit and cut.gain < watch.signal.penalty + CLEAR_MARGIN,
        brief=shorter < max(BRIEF * timeline.size, 3) and not unit,
        unit=unit,
    )


def _sides(watch: Watch, cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    """The values near the step, where a trend has had little time to act."""
    reach = max(len(watch.values) // 6, 200)
    start, stop = max(cut.before, cut.at - reach), min(cut.after, cut.at + reach)
    return watch.values[start : cut.at], watch.values[cut.at : stop]


def _unit(watch: Watch, cut: Cut) -> UnitChange | None:
    old, new = _sides(watch, cut)
    rows = min(len(old), len(new))
    if rows < 8 or cut.size < 0.5:
        return None
    before, after = (np.percentile(side, np.arange(101)) for side in (old, new))
    return unit_change(before, after, rows)


def _medians(watch: Watch, cut: Cut) -> str:
    """The middle before and after, where it may be shown."""
    if watch.column.hidden:
        return ""
    old, new = _sides(watch, cut)
    word, ends = "median", (np.median(old), np.median(new))
    if ends[0] == ends[1] or not all(ends):
        word, ends = "mean", (old.mean(), new.mean())
    first, second = (watch.column.show(float(end)) for end in ends)
    return f"{word} {first} before, {second} after"


def _wording(watch: Watch, cut: Cut) -> tuple[str, str]:
    rises = cut.jump > 0
    if watch.kind == "level":
        size = f"{phrasing.number(cut.size, 2)} standard deviations"
        return "steps up" if rises else "steps down", ", ".join(
            filter(None, [size, _medians(watch, cut)])
        )
    if watch.kind == "spread":
        old, new = (np.abs(side - side.mean()).mean() for side in _sides(watch, cut))
        ratio = max(old, new) / min(old, new) if min(old, new) else 2**cut.size
        width = f"{phrasing.number(ratio, 2)} times as {'wide' if rises else 'narrow'}"
        return "spreads out" if rises else "narrows", width
    if watch.kind == "shape":
        return "changes shape", "with little change in its level or spread"
    flags = watch.signal.figures
    sides = flags[cut.before : cut.at], flags[cut.at : cut.after]
    first, second = (phrasing.percent(round(float(side.mean()), 3)) for side in sides)
    what = "missing" if watch.kind == "missing" else f"“{watch.label}”"
    return (
        f"is {what} {'more' if rises else 'less'} often",
        f"{first} of the rows before, {second} after",
    )
