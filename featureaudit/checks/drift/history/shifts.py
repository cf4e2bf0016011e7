"""Abrupt changes in a column's level, spread, shape, unit, shares or missingness."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from featureaudit import phrasing
from featureaudit.checks.drift.history.change import Change, Kind, Trace
from featureaudit.checks.drift.history.signals import FEW_SLICES, Cut, Signal
from featureaudit.checks.drift.history.timeline import Series, Timeline
from featureaudit.measures.units import UnitChange, unit_change
from featureaudit.scanning.column import Column

SMALLEST, SMALLEST_IN_TARGET = 0.25, 0.12
SMALLEST_DOUBLING = 0.45  # A spread about 1.4 times as wide.
SECONDARY_PENALTY = 2.0  # For the three more signals that spread and shape add.
MOVING_PENALTY = 8.0  # Where the level moves, spread and shape move with it.
SERIOUS_MISSING = 0.15  # A change in the share of missing rows.
LEAST_NOISE = 0.35  # As a share of the column's spread; changes in fainter noise do not matter.
MOST_SHARES = 6
FEW_VALUES = 10
LONGEST_EPISODE, SHORT, BRIEF = 0.25, 0.08, 0.025  # Shares of the rows.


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
    if _is_sparse(column):
        return [Watch(column, "level", level, values)]
    centred = level.locally_centred().astype(np.float32)
    if centred.std() < LEAST_NOISE * level.centred().std():
        return [Watch(column, "level", level, values)]
    penalty += MOVING_PENALTY if level.moves else SECONDARY_PENALTY
    calm = not level.moves and len(level.means) >= FEW_SLICES
    spread = Signal(series, np.sqrt(np.abs(centred)), "doublings", penalty, SMALLEST_DOUBLING, calm)
    bounds = sorted({0, *(cut.at for s in (level, spread) for cut in s.cuts), len(values)})
    parts = (centred[start:stop] for start, stop in pairwise(bounds))
    # Two points of the characteristic function: the sine follows skew, and the cosine peakedness.
    angles = np.concatenate([2 * part / (part.std() or 1.0) for part in parts])
    shapes = (Signal(series, f(angles), "deviations", penalty, 0.3, calm) for f in (np.cos, np.sin))
    return [
        Watch(column, "level", level, values),
        Watch(column, "spread", spread, values),
        *(Watch(column, "shape", shape, values) for shape in shapes),
    ]


def _is_sparse(column: Column) -> bool:
    """With most rows at one value, spread and shape only restate how many are not."""
    rows = column.real[1]
    return bool(2 * rows.max() > rows.sum())


def amount_watch(timeline: Timeline, level: Watch) -> list[Watch]:
    """Of a column that is mostly zero, the other values alone: they show a change of unit."""
    column, signal = level.column, level.signal
    if level.kind != "level" or column.percentiles[50] or not _is_sparse(column):
        return []
    everywhere = np.nan_to_num(timeline.spread(signal.series, level.values))
    if not (series := timeline.series(everywhere != 0)):
        return []
    values = everywhere[series.places]
    logs = Signal(series, np.log(np.abs(values)), "deviations", signal.penalty, 1.0)
    return [Watch(column, "level", logs, values)] if np.ptp(logs.figures) else []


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
                change = replace(
                    change,
                    stop=stop,
                    figures=change.figures.replace(" after", " during"),
                    doubtful=change.doubtful or slight,
                    brief=change.brief or (slight and watch.signal.moves),
                )
                cuts.pop(0)
        # No two springs are alike: a small, doubtful step in a seasonal column is its season.
        if not (change.doubtful and change.size < 1.2 and watch.signal.seasonal):
            changes.append(change)
    return changes


def step_change(timeline: Timeline, watch: Watch, cut: Cut) -> Change:
    series = watch.signal.series
    if watch.kind == "spread" and watch.signal.calm:
        narrow, wide = sorted(side.std() for side in _sides(watch, cut))
        if wide < 1.2 * narrow:  # The rows moved, but their standard deviation did not.
            watch = replace(watch, kind="shape")
    unit = _unit(watch, cut) if watch.kind in ("level", "spread") else None
    verb, figures = (f"changes unit ({unit.name})", "") if unit else _wording(watch, cut)
    slight = cut.at < SHORT * len(watch.values) and cut.size < 2
    slight |= watch.kind == "missing" and abs(cut.jump) < SERIOUS_MISSING
    return Change(
        column=watch.column,
        kind="unit" if unit else watch.kind,
        start=timeline.snapped(series.places[cut.at]),
        size=max(cut.size, 2.0) if unit else cut.size,
        slack=cut.slack,
        verb=verb,
        figures=figures or _medians(watch, cut),
        trace=watch.trace(timeline),
        doubtful=not unit and (slight or not watch.signal.is_clear(cut)),
        brief=_is_brief(watch.signal, cut) and not unit,
        unit=unit,
    )


def _is_brief(signal: Signal, cut: Cut) -> bool:
    """Whether the step lies at an end of the series, or a nearby one undoes most of it."""
    size = len(signal.figures)
    reach = max(BRIEF * size, 3)
    net = cut.jump + sum(c.jump for c in signal.cuts if 0 < abs(c.at - cut.at) < reach)
    return min(cut.at, size - cut.at) < reach or net / cut.jump < 0.5


def _sides(watch: Watch, cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    """The values on either side: only the nearest, if a trend or a season would act on more."""
    reach = max(len(watch.values) // 30, 24) if watch.signal.moves else len(watch.values)
    start, stop = max(cut.before, cut.at - reach), min(cut.after, cut.at + reach)
    return watch.values[start : cut.at], watch.values[cut.at : stop]


def _unit(watch: Watch, cut: Cut) -> UnitChange | None:
    old, new = _sides(watch, cut)
    rows = min(len(old), len(new))
    if rows < 5 or cut.size < 0.5:
        return None
    ranks = np.linspace(0, 1, 101)
    before, after = (
        np.interp(ranks * (len(s) - 1), np.arange(len(s)), np.sort(s)) for s in (old, new)
    )
    unit = unit_change(before, after, rows)
    if unit is None or abs(np.log10(unit.factor)) > 1.5:
        return unit
    # A lesser factor may be met by chance, so it takes a step that dwarfs any other move.
    return unit if watch.signal.is_clear(cut) and cut.gain >= 2 * watch.signal.penalty else None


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
        plain = min(old, new) > 0 and (new > old) == rises and not watch.signal.moves
        ratio = max(old, new) / min(old, new) if plain and watch.signal.calm else 2**cut.size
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
