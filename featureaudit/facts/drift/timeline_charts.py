"""A column over time, with its change marked."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from featureaudit.analyses.timeline.change import Trace
from featureaudit.analyses.timeline.timeline import Timeline, nearest
from featureaudit.result import Mark, Plot, Series
from featureaudit.scanning.column import Column

MOST_CHARTS = 3  # For one check's findings in a group. Each adds about 5 kB to the JSON.
POINTS = 80
ROWS_PER_POINT = 8  # A point must not show a single row's value.

Span = tuple[float, float | None]  # A moment, or the moments between which something holds.


def timeline_chart(
    timeline: Timeline, column: Column, trace: Trace | None, spans: Sequence[Span], reading: str,
    where: str = "",
) -> Plot:  # fmt: skip
    """Without a trace, the number of rows."""
    time, marked = (
        timeline.time,
        [moment for span in spans for moment in span if moment is not None],
    )
    x, series = _followed(timeline, column, trace, marked) if trace else _rows(timeline)
    x_label, along = time.show.axis(time.name, np.append(x, marked))
    drawn = dict(zip(marked, along[len(x) :].tolist(), strict=True))
    marks = (
        Mark(axis="x", at=drawn[start], label=timeline.spell(start))
        if stop is None
        else Mark(axis="x", at=drawn[start], until=drawn[stop])
        for start, stop in spans
    )
    return Plot(
        title=f"{'Rows' if column is time else column.name}{where} over time",
        series=(replace(series, x=tuple(along[: len(x)].tolist())),),
        x_label=x_label,
        y_label=series.name,
        x_scale="time" if timeline.calendar and x_label == time.name else "number",
        y_scale="share" if trace and trace.style == "share" else "number",
        marks=tuple(marks),
        reading=reading,
    )


def _rows(timeline: Timeline) -> tuple[np.ndarray, Series]:
    counts, periods = timeline.time.counts.by_period, timeline.periods
    assert counts is not None
    rows = tuple(counts[:, :-1].sum(axis=0).astype(float).tolist())
    names = tuple(periods.names) if timeline.time.show.values else ()
    series = Series(name=f"Rows per {periods.unit.name}", style="line", y=rows, periods=names)
    return periods.starts + periods.unit.seconds / 2, series


def _followed(
    timeline: Timeline, column: Column, trace: Trace, marked: list[float]
) -> tuple[np.ndarray, Series]:
    figures = trace.figures.astype(float)
    known = ~np.isnan(figures)
    points = int(np.clip(np.count_nonzero(known) // ROWS_PER_POINT, 2, POINTS))
    edges = timeline.ticks[nearest(timeline.ticks, np.linspace(0, timeline.size, points + 1))]
    # Moving the nearest edge on to each mark keeps a point from straddling the change.
    breaks = np.searchsorted(timeline.moments, marked)
    edges[nearest(edges, breaks)] = breaks
    parts = [slice(a, b) for a, b in pairwise(np.unique([0, *edges, timeline.size]))]
    x = np.array([timeline.moments[part].mean() for part in parts])
    if trace.style != "values":
        groups = (figures[part][known[part]] for part in parts)
        means = tuple(float(np.clip(g.mean(), -1, 1)) if len(g) else None for g in groups)
        return x, Series(name=trace.label, style="line", y=means)
    # Where most values are zero, the quartiles would be a flat line.
    sparse = bool(np.mean(figures[known] == 0) > 0.4)
    label = f"{'Mean' if sparse else 'Median'} and quartiles"
    label, figures[known] = column.show.axis(label, figures[known])
    low, middle, high = zip(*(_summary(figures[p][known[p]], sparse) for p in parts), strict=True)
    return x, Series(name=label, style="line", y=middle, low=low, high=high)


def _summary(group: np.ndarray, sparse: bool) -> list[float] | list[None]:
    if len(group) < 2:
        return [None] * 3
    places = np.array([0.25, 0.5, 0.75]) * (len(group) - 1)
    low, middle, high = np.interp(places, np.arange(len(group)), np.sort(group)).tolist()
    return [low, float(group.mean()) if sparse else middle, high]
