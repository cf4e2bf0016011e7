"""Abrupt changes in a column's level, spread, shape, shares or missingness."""

from dataclasses import replace

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.column_signals import ColumnSignal
from featureaudit.analyses.timeline.cuts import Cut
from featureaudit.analyses.timeline.signals import Signal
from featureaudit.analyses.timeline.timeline import Timeline

SERIOUS_MISSING = 0.15  # A change in the share of missing rows.
LONGEST_EPISODE, SHORT, BRIEF = 0.25, 0.08, 0.025  # Shares of the rows.


def changes_in(timeline: Timeline, tracked: ColumnSignal) -> list[Change]:
    """Each step as a change; a step that is soon undone makes one change with its undoing."""
    cuts, changes = list(tracked.signal.cuts), []
    while cuts:
        cut = cuts.pop(0)
        change = step_change(timeline, tracked, cut)
        if cuts and abs(cut.jump + cuts[0].jump) < 0.5 * max(abs(cut.jump), abs(cuts[0].jump)):
            stop = timeline.snapped(tracked.signal.series.places[cuts[0].at])
            share = (stop - change.start) / timeline.size
            if share <= LONGEST_EPISODE:
                slight = share < SHORT and change.size < 2
                change = replace(
                    change,
                    stop=stop,
                    figures=change.figures.replace(" after", " during"),
                    doubtful=change.doubtful or slight,
                    brief=change.brief or (slight and tracked.signal.moves),
                )
                cuts.pop(0)
        # No two springs are alike: a small, doubtful step in a seasonal column is its season.
        if not (change.doubtful and change.size < 1.2 and tracked.signal.seasonal):
            changes.append(change)
    return changes


def step_change(timeline: Timeline, tracked: ColumnSignal, cut: Cut) -> Change:
    series = tracked.signal.series
    if tracked.kind == "spread" and tracked.signal.stationary:
        narrow, wide = sorted(side.std() for side in _sides(tracked, cut))
        if wide < 1.2 * narrow:  # The rows moved, but their standard deviation did not.
            tracked = replace(tracked, kind="shape")
    verb, figures = _wording(tracked, cut)
    # A short last stretch is news, unless it may just be an early or a late season.
    shorter = min(cut.at, len(tracked.values) - cut.at) if tracked.signal.seasonal else cut.at
    slight = shorter < SHORT * len(tracked.values) and cut.size < 2
    slight |= tracked.kind == "shape" and not tracked.signal.stationary
    slight |= tracked.kind == "missing" and abs(cut.jump) < SERIOUS_MISSING
    return Change(
        column=tracked.column,
        kind=tracked.kind,
        start=timeline.snapped(series.places[cut.at]),
        size=cut.size,
        direction=tracked.sign * int(np.sign(cut.jump)),
        values=tracked.followed,
        gains=cut.jump > 0,
        slack=cut.slack,
        verb=verb,
        figures=figures,
        trace=tracked.trace(timeline),
        doubtful=slight or not tracked.signal.is_clear(cut),
        brief=_is_brief(tracked.signal, cut),
    )


def _is_brief(signal: Signal, cut: Cut) -> bool:
    """Whether the step lies at an end of the series, or a nearby one undoes most of it."""
    size = len(signal.figures)
    reach = max(BRIEF * size, 3)
    net = cut.jump + sum(c.jump for c in signal.cuts if 0 < abs(c.at - cut.at) < reach)
    return min(cut.at, size - cut.at) < reach or net / cut.jump < 0.5


def _sides(tracked: ColumnSignal, cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    """The values on either side: only the nearest, if a trend or a season would act on more."""
    reach = max(len(tracked.values) // 30, 12) if tracked.signal.moves else len(tracked.values)
    start, stop = max(cut.before, cut.at - reach), min(cut.after, cut.at + reach)
    return tracked.values[start : cut.at], tracked.values[cut.at : stop]


def medians(tracked: ColumnSignal, cut: Cut) -> str:
    """The middle before and after, where it may be shown."""
    old, new = _sides(tracked, cut)
    word, ends = "median", (np.median(old), np.median(new))
    if ends[0] == ends[1] or not all(ends):
        word, ends = "mean", (old.mean(), new.mean())
    if tracked.kind == "level" and (ends[1] > ends[0]) != (cut.jump > 0):
        return ""  # A cycle hides the step in so few rows.
    shown = tracked.column.show.examples(map(float, ends))
    return f"{word} {shown[0]} before, {shown[1]} after" if shown else ""


def _wording(tracked: ColumnSignal, cut: Cut) -> tuple[str, str]:
    rises = cut.jump > 0
    if tracked.kind == "level":
        size = f"{phrasing.number(cut.size, 2)} standard deviations"
        return "steps up" if rises else "steps down", ", ".join(
            filter(None, [size, medians(tracked, cut)])
        )
    if tracked.kind == "spread":
        old, new = (np.abs(side - side.mean()).mean() for side in _sides(tracked, cut))
        plain = min(old, new) > 0 and (new > old) == rises
        ratio = (
            max(old, new) / min(old, new) if plain and tracked.signal.stationary else 2**cut.size
        )
        width = f"{phrasing.number(ratio, 2)} times as {'wide' if rises else 'narrow'}"
        return "spreads out" if rises else "narrows", width
    if tracked.kind == "shape":
        return "changes shape", "with little change in its level or spread"
    sides = cut.sides(tracked.signal.figures)
    first, second = (phrasing.percent(round(float(side.mean()), 3)) for side in sides)
    what = "missing" if tracked.kind == "missing" else f"“{tracked.label}”"
    return (
        f"is {what} {'more' if rises else 'less'} often",
        f"{first} of the rows before, {second} after",
    )
