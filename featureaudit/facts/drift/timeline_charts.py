"""A column over time, with its change marked."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from featureaudit.analyses.timeline.change import Trace
from featureaudit.analyses.timeline.timeline import Timeline, nearest
from featureaudit.result import Mark, Plot, Series
from featureaudit.scanning.column import Column

POINTS = 80
ROWS_PER_POINT = 8  # A point must not show a single row's value.

Span = tuple[float, float | None]  # A moment, or the moments between which something holds.


def timeline_chart(
    timeline: Timeline, column: Column, trace: Trace | None, spans: Sequence[Span], reading: str
) -> Plot:
    """Without a trace, the number of rows."""
    if trace is None:
        title, label, series = (
            "Rows over time",
            f"Rows per {timeline.periods.unit.name}",
            _rows(timeline),
        )
    else:
        label, series = _followed(
            timeline, column, trace, [m for s in spans for m in s if m is not None]
        )
        title = f"{column.name} over time"
    marks = (
        Mark(
            axis="x",
            at=float(_along(timeline, start)),
            until=None if stop is None else float(_along(timeline, stop)),
            label=timeline.spell(start) if stop is None else "",
        )
        for start, stop in spans
    )
    hidden = not timeline.time.show.values
    return Plot(
        title=title,
        series=(series,),
        x_label=f"Share of the span of {timeline.time.name}" if hidden else timeline.time.name,
        y_label=label,
        x_scale="time" if timeline.calendar and not hidden else "number",
        y_scale="share"
        if trace
        and (trace.style == "share" or (trace.style == "values" and (not column.show.values)))
        else "number",
        marks=tuple(marks),
        reading=reading,
    )


def _along(timeline: Timeline, moments: np.ndarray | float) -> np.ndarray:
    first, last = timeline.periods.span
    return np.asarray(
        (moments - first) / (last - first) if (not timeline.time.show.values) else moments
    )


def _rows(timeline: Timeline) -> Series:
    counts = timeline.time.counts.by_period
    assert counts is not None
    periods = timeline.periods
    middles = _along(timeline, periods.starts + periods.unit.seconds / 2)
    rows = counts[:, :-1].sum(axis=0).astype(float)
    return Series(name="Rows", style="line", x=tuple(middles.tolist()), y=tuple(rows.tolist()))


def _followed(
    timeline: Timeline, column: Column, trace: Trace, marked: list[float]
) -> tuple[str, Series]:
    points = int(np.clip(timeline.size // ROWS_PER_POINT, 2, POINTS))
    edges = timeline.ticks[nearest(timeline.ticks, np.linspace(0, timeline.size, points + 1))]
    # Moving the nearest edge on to each mark keeps a point from straddling the change.
    breaks = np.searchsorted(timeline.moments, marked)
    edges[nearest(edges, breaks)] = breaks
    parts = [slice(a, b) for a, b in pairwise(np.unique([0, *edges, timeline.size]))]
    x = tuple(_along(timeline, np.array([timeline.moments[p].mean() for p in parts])).tolist())
    figures, label, style = trace.figures.astype(float), trace.label, trace.style
    if style == "values" and (not column.show.values):
        above = figures > np.nanmedian(figures)
        figures, label, style = (
            np.where(np.isnan(figures), np.nan, above),
            "Above the median",
            "share",
        )
    groups = [group[~np.isnan(group)] for group in (figures[part] for part in parts)]
    if style != "values":
        means = tuple(
            float(np.clip(group.mean(), -1, 1)) if len(group) else None for group in groups
        )
        return label, Series(name=label, style="line", x=x, y=means)
    # Where most values are zero, the quartiles would be a flat line.
    sparse = bool(np.mean(figures == 0) > 0.4)
    low, middle, high = zip(*(_summary(group, sparse) for group in groups), strict=True)
    label = "Mean and quartiles" if sparse else "Median and quartiles"
    return label, Series(name=label, style="line", x=x, y=middle, low=low, high=high)


def _summary(group: np.ndarray, sparse: bool) -> list[float] | list[None]:
    if not len(group):
        return [None] * 3
    ordered, places = np.sort(group), np.arange(len(group))
    low, middle, high = np.interp(
        np.array([0.25, 0.5, 0.75]) * places[-1], places, ordered
    ).tolist()
    return [low, float(group.mean()) if sparse else middle, high]
