"""Any chart, drawn."""

from markupsafe import Markup

from featureaudit.report.charts.canvas import GREY, NARROW, PALETTE, WIDE, Canvas
from featureaudit.report.charts.cross import CrossPlot, draw_cross
from featureaudit.report.charts.heatmap import draw_heatmap
from featureaudit.report.charts.plot import draw_plot
from featureaudit.result import Distribution, HeatMap, Plot

AnyChart = Plot | HeatMap | CrossPlot
SPARK_WIDTH, SPARK_HEIGHT = 96, 24


def is_wide(chart: AnyChart) -> bool:
    return isinstance(chart, HeatMap) and len(chart.columns) > 9


def canvas_for(chart: AnyChart) -> Canvas:
    return Canvas(WIDE if is_wide(chart) else NARROW)


def draw(canvas: Canvas, chart: AnyChart) -> None:
    """Draw below what the canvas holds."""
    match chart:
        case Plot():
            draw_plot(canvas, chart)
        case HeatMap():
            draw_heatmap(canvas, chart)
        case CrossPlot():
            draw_cross(canvas, chart)


def svg(chart: AnyChart) -> Markup:
    canvas = canvas_for(chart)
    draw(canvas, chart)
    return canvas.svg(f"Chart: {chart.title}. {chart.reading}".strip())


def spark(distribution: Distribution) -> Markup:
    """A histogram small enough for a table's row."""
    canvas = Canvas(SPARK_WIDTH)
    canvas.height = SPARK_HEIGHT
    counts, most = distribution.counts, max(distribution.counts) or 1
    slot = min(SPARK_WIDTH // len(counts) or 1, 16)
    gap = 1 if slot < 8 else 2
    for place, count in enumerate(counts):
        if count:
            others = not distribution.ordered and distribution.labels[place] == "(others)"
            top = SPARK_HEIGHT - max(round(SPARK_HEIGHT * count / most), 1)
            corners = (place * slot, top), ((place + 1) * slot - gap, SPARK_HEIGHT)
            canvas.box(GREY if others else PALETTE[0 if distribution.ordered else 4], *corners)
    return canvas.svg()
