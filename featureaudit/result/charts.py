"""Charts as plain data; `report/` draws each as SVG and as a plotly figure."""

from typing import Literal

from featureaudit.result.base import Figure, Record


class Series(Record, frozen=True, kw_only=True):
    """Bars of several series stack. `low` and `high` give error bars, or a band round a line."""

    name: str
    style: Literal["bar", "line", "dots"]
    y: tuple[Figure, ...]
    x: tuple[Figure, ...] = ()  # Empty when the plot has categories.
    low: tuple[Figure, ...] = ()
    high: tuple[Figure, ...] = ()
    periods: tuple[str, ...] = ()  # What each x stands for, if it is the middle of a period.


class Mark(Record, frozen=True, kw_only=True):
    """A labelled rule across the plot, or a shaded span if it has `until`."""

    axis: Literal["x", "y"]
    at: float  # Along categories, the index.
    until: Figure = None
    label: str = ""


class Plot(Record, frozen=True, kw_only=True, tag="plot"):
    title: str
    series: tuple[Series, ...]
    categories: tuple[str, ...] = ()
    x_label: str = ""
    y_label: str = ""
    x_scale: Literal["number", "time"] = "number"  # Time is in seconds since 1970, UTC.
    y_scale: Literal["number", "share"] = "number"  # A share runs from 0 to 1.
    side_by_side: bool = False  # Bars stand beside each other instead of stacking.
    horizontal: bool = False  # Categories run down the side, which suits long names.
    marks: tuple[Mark, ...] = ()
    reading: str = ""  # One line that says what to see.


class HeatMap(Record, frozen=True, kw_only=True, tag="heatmap"):
    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: tuple[tuple[Figure, ...], ...]
    measure: str
    low: float = 0.0  # A negative end makes the colour scale diverge from zero.
    high: float = 1.0
    reading: str = ""


Chart = Plot | HeatMap
