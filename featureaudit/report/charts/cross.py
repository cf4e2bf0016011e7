"""The two-panel plot: a row per bin, with the target on the left and the count on the right."""

from typing import Literal

from featureaudit.phrasing import number, percent
from featureaudit.report.charts.axes import Axis, axis_over, day
from featureaudit.report.charts.canvas import GREY, INK, MUTED, Canvas, colour
from featureaudit.report.charts.frame import Frame, side_grid
from featureaudit.report.charts.lettering import fit, gutter, measure
from featureaudit.result import Box, Figure, Series
from featureaudit.result.base import Record

COUNT_BAR = 44


class CrossPlot(Record, frozen=True, kw_only=True, omit_defaults=True, tag="cross"):
    """The left panel shows either `shares`, stacked, or `boxes`."""

    title: str
    measure: str
    labels: tuple[str, ...]
    rows: tuple[int, ...]
    shares: tuple[Series, ...] = ()
    boxes: tuple[Box, ...] = ()
    of_classes: bool = False  # Each box takes the colour of its class.
    unit: Literal["number", "share", "time"] = "share"
    overall: Figure = None
    reading: str = ""


def draw_cross(canvas: Canvas, chart: CrossPlot) -> None:
    if len(chart.shares) > 1:
        canvas.legend([(series.name, colour(place)) for place, series in enumerate(chart.shares)])
    labels, side = gutter(chart.labels, canvas.width * 0.3)
    figures = [_spell(chart, value) for value in _leading_figures(chart)]
    counts = [f"{rows:,}" for rows in chart.rows]
    left = side + (max(map(measure, figures)) + 10 if figures else 0)
    counts_at = canvas.width - max(*map(measure, counts), 14) - 5 - COUNT_BAR
    overall = "" if chart.overall is None else f"; dashed: {_spell(chart, chart.overall)} overall"
    heading = fit(chart.measure + overall, counts_at - 12, 2)
    canvas.lines(heading, (0, canvas.height + 1 + 6 * len(heading)), "start", MUTED)
    top = canvas.height + 6 + 12 * len(heading)
    canvas.text("Rows", (counts_at, top - 11))
    row = 27 if any(len(lines) > 1 for lines in labels) else 22 if len(labels) < 5 else 17
    x = Axis(-0.5, len(labels) - 0.5)
    frame = Frame(x, _axis(chart), left, top, counts_at - 20, top + row * len(labels), True)
    side_grid(canvas, frame)
    for place, lines in enumerate(labels):
        y = frame.point(place, 0)[1]
        canvas.lines(lines, (side - 7, y), "end")
        canvas.text(figures[place] if figures else "", (left - 6, y), "end")
        end = counts_at + max(COUNT_BAR * chart.rows[place] / (max(chart.rows) or 1), 0.6)
        canvas.box(GREY, (counts_at, y - 6), (end, y + 6))
        canvas.text(counts[place], (end + 4, y))
    _shares(canvas, frame, chart)
    _boxes(canvas, frame, chart)
    if chart.overall is not None:
        ends = [frame.point(x.low, chart.overall), frame.point(x.high, chart.overall)]
        canvas.line(INK, ends, dashed=True)


def _leading_figures(chart: CrossPlot) -> tuple[Figure, ...]:
    return chart.shares[0].y if len(chart.shares) == 1 else tuple(box.mean for box in chart.boxes)


def _spell(chart: CrossPlot, value: Figure) -> str:
    if value is None:
        return ""
    return {"share": percent, "time": day, "number": number}[chart.unit](value)


def _axis(chart: CrossPlot) -> Axis:
    if len(chart.shares) > 1:
        return axis_over([0, 1], "share", 4)
    if chart.shares:
        (series,) = chart.shares
        # The interval of a tiny bin may run off the axis, rather than squash every bar.
        reach = 1.5 * max(share or 0 for share in series.y)
        return axis_over([0, *series.y, *(min(h or 0, reach) for h in series.high)], "share", 4)
    values = [value for box in chart.boxes for value in (box.low, box.mean, box.high)]
    return axis_over(values, chart.unit, 3 if chart.unit == "time" else 5, rounded=False)


def _shares(canvas: Canvas, frame: Frame, chart: CrossPlot) -> None:
    for place in range(len(chart.labels)):
        start = 0.0
        for order, series in enumerate(chart.shares):
            if share := series.y[place]:
                (x, y), (end, _) = frame.point(place, start), frame.point(place, start + share)
                canvas.box(colour(order), (x, y - 6), (end, y + 6), 0.8 if series.low else 1)
                start += share
    for series in chart.shares:
        for place, (low, high) in enumerate(zip(series.low, series.high, strict=True)):
            ends = frame.point(place, low or 0), frame.point(place, high or 0)
            if ends[1][0] - ends[0][0] > 6:
                canvas.line(INK, ends, 1.2)


def _boxes(canvas: Canvas, frame: Frame, chart: CrossPlot) -> None:
    means = []
    for place, box in enumerate(chart.boxes):
        if not box.rows:
            continue
        values = (box.low, box.q1, box.median, box.q3, box.high, box.mean)
        low, q1, median, q3, high, mean = (frame.point(place, value or 0)[0] for value in values)
        y, ink = frame.point(place, 0)[1], colour(place if chart.of_classes else 0)
        canvas.box(ink, (q1, y - 6), (q3, y + 6), 0.4)
        canvas.line(ink, [(low, y), (q1, y)], 1.2)
        canvas.line(ink, [(q3, y), (high, y)], 1.2)
        canvas.line(ink, [(median, y - 6), (median, y + 6)], 2)
        means.append((mean, y))
    for point in means:
        canvas.dot(INK, point, 5)
