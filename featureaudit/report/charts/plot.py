"""Draws a `Plot`: bars, lines and dots, with their intervals and marks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, zip_longest

from featureaudit.phrasing import number, percent
from featureaudit.report.charts.canvas import ALERT, INK, MUTED, PAPER, Canvas, colour
from featureaudit.report.charts.frame import Frame, bar_room, draw_frame, positions
from featureaudit.report.charts.lettering import fit, measure
from featureaudit.result import Figure, Mark, Plot, Series

FEW_POINTS = 24  # A line with no more than this shows each of them.


def draw_plot(canvas: Canvas, plot: Plot) -> None:
    if len(plot.series) > 1:
        canvas.legend([(series.name, colour(place)) for place, series in enumerate(plot.series)])
    frame = draw_frame(canvas, plot)
    for mark in plot.marks:
        if mark.until is not None:
            canvas.box(
                ALERT, _ends(frame, mark, mark.at)[0], _ends(frame, mark, mark.until)[1], 0.1
            )
    _bars(canvas, frame, plot)
    for place, series in enumerate(plot.series):
        if series.style == "line":
            _line(canvas, frame, series, colour(place))
        elif series.style == "dots":
            _dots(canvas, frame, series, colour(place))
    _marks(canvas, frame, plot)


def _points(series: Series) -> Iterator[tuple[Figure, Figure, Figure, Figure]]:
    return zip_longest(positions(series), series.y, series.low, series.high)


def _bars(canvas: Canvas, frame: Frame, plot: Plot) -> None:
    bars = [(colour(p), series) for p, series in enumerate(plot.series) if series.style == "bar"]
    abreast = len(bars) if plot.side_by_side and bars else 1
    room = bar_room(plot) * (0.5 if len(plot.categories) < 4 and not frame.horizontal else 0.78)
    room = room if plot.categories else bar_room(plot) * 0.9
    stacked: defaultdict[tuple[float, bool], float] = defaultdict(float)
    intervals = []
    numbered = len(bars) == abreast and _has_room_for_figures(frame, plot, abreast)
    for order, (fill, series) in enumerate(bars):
        for x, y, low, high in _points(series):
            if x is None or y is None:
                continue
            start = x - room / 2 + order % abreast * room / abreast
            base = 0 if plot.side_by_side else stacked[x, y > 0]
            stacked[x, y > 0] += y
            if y:
                end = start + room / abreast
                canvas.box(fill, frame.point(start, base), frame.point(end, base + y))
            if low is not None and high is not None:
                intervals.append([frame.point(start + room / abreast / 2, v) for v in (low, high)])
            elif numbered and y >= 0:
                _figure(canvas, frame, plot, start + room / abreast / 2, y)
    for interval in intervals:
        canvas.line(INK, interval, 1.2)


def _has_room_for_figures(frame: Frame, plot: Plot, abreast: int) -> bool:
    if any(series.style != "bar" for series in plot.series) or not plot.categories:
        return False
    if frame.horizontal:
        return (frame.bottom - frame.top) / len(plot.categories) >= 16 * abreast
    return len(plot.categories) * abreast <= 8


def _figure(canvas: Canvas, frame: Frame, plot: Plot, x: float, y: float) -> None:
    """A bar's value, just past its end; or just inside, if it fills the frame."""
    y = y if y > frame.y.high * 1e-9 else 0  # Rounding error is no figure.
    words = percent(y) if plot.y_scale == "share" else number(y, 3)
    across, down = frame.point(x, y)
    if not frame.horizontal:
        inside = down - 10 < frame.top
        canvas.text(
            words, (across, down + (9 if inside else -7)), "middle", PAPER if inside else INK
        )
    elif across + 4 + measure(words) > canvas.width:
        canvas.text(words, (across - 4, down), "end", PAPER)
    else:
        canvas.text(words, (across + 4, down), fill=INK)


def _line(canvas: Canvas, frame: Frame, series: Series, stroke: str) -> None:
    """Unknown values break the line."""
    for _, group in groupby(_points(series), lambda point: None in point[:2]):
        run = [(x, y, low, high) for x, y, low, high in group if x is not None and y is not None]
        lows = [frame.point(x, low) for x, _, low, _ in run if low is not None]
        highs = [frame.point(x, high) for x, _, _, high in run if high is not None]
        if lows and highs:
            canvas.area(stroke, [*lows, *reversed(highs)], 0.18)
        points = [frame.point(x, y) for x, y, _, _ in run]
        if len(points) > 1:
            canvas.line(stroke, points, 1.8)
        for point in points if len(series.y) <= FEW_POINTS or len(points) == 1 else ():
            canvas.dot(stroke, point, 4.5)


def _dots(canvas: Canvas, frame: Frame, series: Series, stroke: str) -> None:
    size, opacity = (7, 1.0) if len(series.y) <= 60 else (3.5, 0.65)
    for x, y, low, high in _points(series):
        if x is not None and y is not None:
            if low is not None and high is not None:
                canvas.line(stroke, [frame.point(x, low), frame.point(x, high)], 1.4)
            canvas.dot(stroke, frame.point(x, y), size, opacity)


def _ends(frame: Frame, mark: Mark, at: float) -> list[tuple[float, float]]:
    if mark.axis == "x":
        return [frame.point(at, frame.y.low), frame.point(at, frame.y.high)]
    return [frame.point(frame.x.low, at), frame.point(frame.x.high, at)]


def _marks(canvas: Canvas, frame: Frame, plot: Plot) -> None:
    """A mark that bears a series' name takes its colour in place of a label."""
    of_series = {series.name: colour(place) for place, series in enumerate(plot.series)}
    taken: list[tuple[float, float, float]] = []
    for mark in plot.marks:
        ends = _ends(frame, mark, mark.at)
        ink = of_series.get(mark.label) or (ALERT if mark.axis == "x" else MUTED)
        if mark.until is None:
            canvas.line(ink, ends, 1.2, dashed=True)
        if not mark.label or mark.label in of_series:
            continue
        (label,) = fit(mark.label, frame.right - frame.left)
        width = measure(label)
        if (mark.axis == "x") == frame.horizontal:
            level = ends[0][1]
            x, y = frame.right - width, level + (8 if level < frame.top + 10 else -8)
        else:
            middle = (ends[0][0] + _ends(frame, mark, mark.until or mark.at)[0][0]) / 2
            x, y = min(max(middle - width / 2, frame.left), canvas.width - width), frame.top - 8
        if all(abs(y - level) > 11 or x > end or x + width < start for start, end, level in taken):
            canvas.text(label, (x, y), fill=ink)
            taken.append((x - 4, x + width + 4, y))
