"""The axes of a `Plot`: where its data goes on the canvas."""

import math
from dataclasses import dataclass
from itertools import pairwise

from featureaudit.report.charts.axes import Axis, axis_over
from featureaudit.report.charts.canvas import MUTED, RULE, Canvas, Point
from featureaudit.report.charts.lettering import fit, gutter, measure
from featureaudit.result import Figure, Plot, Series

PLOT_HEIGHT = 140
MOST_TURNED = 16  # Up to this many bars lie on their sides if their labels need the room.


@dataclass(frozen=True)
class Frame:
    """In a horizontal frame, x runs down the side and y along the bottom."""

    x: Axis
    y: Axis
    left: float
    top: float
    right: float
    bottom: float
    horizontal: bool = False

    def point(self, x: float, y: float) -> Point:
        if self.horizontal:
            return self.y.place(y, self.left, self.right), self.x.place(x, self.top, self.bottom)
        return self.x.place(x, self.left, self.right), self.y.place(y, self.bottom, self.top)


def positions(series: Series) -> tuple[Figure, ...]:
    return series.x or tuple(range(len(series.y)))


def bar_room(plot: Plot) -> float:
    """The distance along x between neighbouring bars; 0 if there are none."""
    bars = [series for series in plot.series if series.style == "bar"]
    places = sorted({x for series in bars for x in positions(series) if x is not None})
    return min((b - a for a, b in pairwise(places)), default=1 if bars else 0)


def draw_frame(canvas: Canvas, plot: Plot) -> Frame:
    """Draw the grid and the labels below what the canvas holds."""
    if plot.categories and (plot.horizontal or _needs_turning(plot, canvas.width)):
        return _horizontal(canvas, plot)
    canvas.paragraph(plot.y_label, 1)
    y = _y_axis(plot, 4)
    left = max(measure(label) for _, label in y.ticks) + 7
    unlabelled = {"", *(series.name for series in plot.series)}
    labelled = any(mark.axis == "x" and mark.label not in unlabelled for mark in plot.marks)
    top = canvas.height + (17 if labelled else 7)
    frame = Frame(_x_axis(plot), y, left, top, canvas.width - 8, top + PLOT_HEIGHT)
    for value, label in y.ticks:
        level = frame.point(0, value)[1]
        canvas.line(RULE, [(left, level), (frame.right, level)])
        canvas.text(label, (left - 6, level), "end")
    canvas.height = frame.bottom + 4
    if plot.categories:
        _category_labels(canvas, frame, plot.categories)
    else:
        bottom_ticks(canvas, frame.x, left, frame.right)
    _axis_title(canvas, frame, plot.x_label)
    return frame


def bottom_ticks(canvas: Canvas, axis: Axis, left: float, right: float) -> None:
    """Label an axis below what the canvas holds, leaving out labels that would touch."""
    taken = -math.inf
    for value, label in axis.ticks:
        half = measure(label) / 2
        middle = min(max(axis.place(value, left, right), half), canvas.width - half)
        if middle - half > taken:
            canvas.text(label, (middle, canvas.height + 7), "middle")
            taken = middle + half + 5
    canvas.height += 16


def side_grid(canvas: Canvas, frame: Frame) -> None:
    """The grid and the value labels of a horizontal frame."""
    for value, _ in frame.y.ticks:
        across = frame.point(0, value)[0]
        canvas.line(RULE, [(across, frame.top), (across, frame.bottom)])
    canvas.height = frame.bottom + 2
    bottom_ticks(canvas, frame.y, frame.left, frame.right)


def _horizontal(canvas: Canvas, plot: Plot) -> Frame:
    labels, left = gutter(plot.categories, canvas.width * 0.42)
    abreast = sum(series.style == "bar" for series in plot.series) if plot.side_by_side else 1
    bar = 17 if abreast * len(labels) <= 8 else 9  # A few bars get room for their figures.
    row = max(27 if any(len(lines) > 1 for lines in labels) else 18, bar * abreast)
    top = canvas.height + (17 if any(mark.label for mark in plot.marks) else 2)
    x = Axis(-0.5, len(labels) - 0.5)
    frame = Frame(x, _y_axis(plot, 5), left, top, canvas.width - 14, top + row * len(labels), True)
    for place, lines in enumerate(labels):
        canvas.lines(lines, (left - 7, frame.point(place, 0)[1]), "end")
    side_grid(canvas, frame)
    _axis_title(canvas, frame, plot.y_label)
    return frame


def _needs_turning(plot: Plot, width: float) -> bool:
    if len(plot.categories) > MOST_TURNED or any(s.style == "line" for s in plot.series):
        return False
    return max(map(measure, plot.categories)) > (width - 50) / len(plot.categories) - 5


def _x_axis(plot: Plot) -> Axis:
    if plot.categories:
        return Axis(-0.5, len(plot.categories) - 0.5)
    places = [x for series in plot.series for x in positions(series) if x is not None]
    if places and (margin := bar_room(plot) / 2):
        places += [min(places) - margin, max(places) + margin]
    places += [mark.at for mark in plot.marks if mark.axis == "x"]
    return axis_over(places, plot.x_scale, 6 if plot.x_scale == "time" else 7, rounded=False)


def _y_axis(plot: Plot, steps: int) -> Axis:
    values = [v for series in plot.series for v in (*series.y, *series.low, *series.high)]
    values += [v for mark in plot.marks if mark.axis == "y" for v in (mark.at, mark.until)]
    bars = [series.y for series in plot.series if series.style == "bar"]
    if bars or plot.y_scale == "share":
        values.append(0)
    for stack in () if plot.side_by_side else zip(*bars, strict=False):
        # Shares that were rounded may add up to a little over one.
        total = sum(v for v in stack if v and v > 0)
        values.append(1 if plot.y_scale == "share" and 1 < total < 1.01 else total)
        values.append(sum(v for v in stack if v and v < 0))
    return axis_over(values, plot.y_scale, steps)


def _category_labels(canvas: Canvas, frame: Frame, categories: tuple[str, ...]) -> None:
    """Every label if they fit; otherwise evenly spaced ones."""
    slot = (frame.right - frame.left) / len(categories)
    every = math.ceil((min(max(map(measure, categories)), 100) + 8) / slot)
    shown = {p: fit(categories[p], slot * every - 6, 2) for p in range(0, len(categories), every)}
    for place, lines in shown.items():
        across = frame.point(place, 0)[0]
        half = max(map(measure, lines)) / 2
        if every > 1:
            canvas.line(MUTED, [(across, frame.bottom), (across, frame.bottom + 3)])
        if across + half <= canvas.width + 3:
            middle = min(max(across, half), canvas.width - half)
            canvas.lines(lines, (middle, canvas.height + 1 + 6 * len(lines)), "middle", MUTED)
    canvas.height += 4 + 12 * max(map(len, shown.values()))


def _axis_title(canvas: Canvas, frame: Frame, title: str) -> None:
    for line in fit(title, frame.right - frame.left, 2) if title else ():
        canvas.text(line, ((frame.left + frame.right) / 2, canvas.height + 7), "middle")
        canvas.height += 15
