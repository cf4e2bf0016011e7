"""Abrupt changes in a column's level, spread, shape, shares or missingness."""

from dataclasses import replace

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.cuts import Cut
from featureaudit.analyses.timeline.signals import Signal
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.analyses.timeline.watches import Watch

SERIOUS_MISSING = 0.15  # A change in the share of missing rows.
LONGEST_EPISODE, SHORT, BRIEF = 0.25, 0.08, 0.025  # Shares of the rows.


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
    verb, figures = _wording(watch, cut)
    # A short last stretch is news, unless it may just be an early or a late season.
    shorter = min(cut.at, len(watch.values) - cut.at) if watch.signal.seasonal else cut.at
    slight = shorter < SHORT * len(watch.values) and cut.size < 2
    slight |= watch.kind == "shape" and not watch.signal.calm
    slight |= watch.kind == "missing" and abs(cut.jump) < SERIOUS_MISSING
    return Change(
        column=watch.column,
        kind=watch.kind,
        start=timeline.snapped(series.places[cut.at]),
        size=cut.size,
        slack=cut.slack,
        verb=verb,
        figures=figures,
        trace=watch.trace(timeline),
        doubtful=slight or not watch.signal.is_clear(cut),
        brief=_is_brief(watch.signal, cut),
    )


def _is_brief(signal: Signal, cut: Cut) -> bool:
    """Whether the step lies at an end of the series, or a nearby one undoes most of it."""
    size = len(signal.figures)
    reach = max(BRIEF * size, 3)
    net = cut.jump + sum(c.jump for c in signal.cuts if 0 < abs(c.at - cut.at) < reach)
    return min(cut.at, size - cut.at) < reach or net / cut.jump < 0.5


def _sides(watch: Watch, cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    """The values on either side: only the nearest, if a trend or a season would act on more."""
    reach = max(len(watch.values) // 30, 12) if watch.signal.moves else len(watch.values)
    start, stop = max(cut.before, cut.at - reach), min(cut.after, cut.at + reach)
    return watch.values[start : cut.at], watch.values[cut.at : stop]


def medians(watch: Watch, cut: Cut) -> str:
    """The middle before and after, where it may be shown."""
    if not watch.column.show.values:
        return ""
    old, new = _sides(watch, cut)
    word, ends = "median", (np.median(old), np.median(new))
    if ends[0] == ends[1] or not all(ends):
        word, ends = "mean", (old.mean(), new.mean())
    if watch.kind == "level" and (ends[1] > ends[0]) != (cut.jump > 0):
        return ""  # A cycle hides the step in so few rows.
    first, second = (watch.column.show(float(end)) for end in ends)
    return f"{word} {first} before, {second} after"


def _wording(watch: Watch, cut: Cut) -> tuple[str, str]:
    rises = cut.jump > 0
    if watch.kind == "level":
        size = f"{phrasing.number(cut.size, 2)} standard deviations"
        return "steps up" if rises else "steps down", ", ".join(
            filter(None, [size, medians(watch, cut)])
        )
    if watch.kind == "spread":
        old, new = (np.abs(side - side.mean()).mean() for side in _sides(watch, cut))
        plain = min(old, new) > 0 and (new > old) == rises
        ratio = max(old, new) / min(old, new) if plain and watch.signal.calm else 2**cut.size
        width = f"{phrasing.number(ratio, 2)} times as {'wide' if rises else 'narrow'}"
        return "spreads out" if rises else "narrows", width
    if watch.kind == "shape":
        return "changes shape", "with little change in its level or spread"
    sides = cut.sides(watch.signal.figures)
    first, second = (phrasing.percent(round(float(side.mean()), 3)) for side in sides)
    what = "missing" if watch.kind == "missing" else f"“{watch.label}”"
    return (
        f"is {what} {'more' if rises else 'less'} often",
        f"{first} of the rows before, {second} after",
    )
