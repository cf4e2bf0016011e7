"""Draws a `HeatMap`."""

import math
from itertools import groupby

from featureaudit.phrasing import number
from featureaudit.report.charts.canvas import INK, PALETTE, PAPER, RULE, Canvas
from featureaudit.report.charts.lettering import fit, measure
from featureaudit.result import Figure, HeatMap

SHADES = 10
MOST_NUMBERED = 150
LONGEST_LABEL = 150


def draw_heatmap(canvas: Canvas, chart: HeatMap) -> None:
    if not chart.rows or not chart.columns:
        return
    labels = [fit(label, min(LONGEST_LABEL * 1.3, canvas.width * 0.32))[0] for label in chart.rows]
    left = max(*map(measure, labels), 40) + 9
    width = min((canvas.width - left) / len(chart.columns), 110)
    height = min(max(220 / len(chart.rows), 12.5), 20)
    _key(canvas, chart, left)
    top, right = canvas.height, left + width * len(chart.columns)
    numbered = len(chart.rows) * len(chart.columns) <= MOST_NUMBERED and width >= 30
    for row, (label, values) in enumerate(zip(labels, chart.values, strict=False)):
        y = top + row * height
        canvas.text(label, (left - 7, y + height / 2), "end", INK)
        x = left
        for shade, run in groupby(_shade(chart, value) for value in values):
            end = x + width * len(list(run))
            _patch(canvas, shade, (x, y), (end, y + height))
            x = end
        for place, value in enumerate(values if numbered else ()):
            if value is not None:
                ink = PAPER if (_shade(chart, value) or 0) > 7 else INK
                words = f"{value:z.2f}" if chart.high <= 1 else number(value, 2)
                middle = (left + (place + 0.5) * width, y + height / 2)
                canvas.text(words.replace("-", "−"), middle, "middle", ink)
    bottom = canvas.height = top + height * len(labels)
    canvas.line(RULE, [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    _column_labels(canvas, chart.columns, left, width)


def _shade(chart: HeatMap, value: Figure) -> int | None:
    if value is None:
        return None
    zero, reach = max(chart.low, 0), max(chart.high, -chart.low)
    share = (value - zero) / ((reach - zero) or 1)
    return round(SHADES * min(max(share, -1 if chart.low < 0 else 0), 1))


def _patch(
    canvas: Canvas, shade: int | None, corner: tuple[float, float], opposite: tuple[float, float]
) -> None:
    """Shades are opacities, which suit a dark page as well as a white one."""
    if shade is None:
        canvas.box(RULE, corner, opposite, 0.7)
    elif shade:
        canvas.box(PALETTE[0] if shade > 0 else PALETTE[5], corner, opposite, abs(shade) / SHADES)


def _key(canvas: Canvas, chart: HeatMap, left: float) -> None:
    low, y = number(chart.low), canvas.height
    canvas.text(low, (left, y + 7))
    x = left + measure(low) + 5
    for step in range(11):
        shade = _shade(chart, chart.low + (chart.high - chart.low) * step / 10)
        _patch(canvas, shade, (x + step * 7, y + 3), (x + step * 7 + 7, y + 12))
    canvas.text(high := number(chart.high), (x + 82, y + 7))
    x += 94 + measure(high)
    gaps = "; grey: not measured" if any(None in values for values in chart.values) else ""
    lines = fit(chart.measure + gaps, canvas.width - x, 3)
    canvas.lines(lines, (x, y + 1 + 6 * len(lines)), "start")
    canvas.height += 8 + 12 * len(lines)


def _column_labels(canvas: Canvas, names: tuple[str, ...], left: float, width: float) -> None:
    slanted = max(map(measure, names)) > width - 4
    longest = 0.0
    for place in range(0, len(names), math.ceil(14 / width)):
        middle = left + (place + 0.5) * width
        (label,) = fit(names[place], min(LONGEST_LABEL, middle / 0.66))
        if slanted:
            canvas.text(label, (middle + 3, canvas.height + 5), "end", INK, slanted=True)
        else:
            canvas.text(label, (middle, canvas.height + 10), "middle", INK)
        longest = max(longest, measure(label))
    canvas.height += 14 + longest * 0.77 if slanted else 19
