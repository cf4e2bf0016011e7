"""The chart that sets a few figures side by side."""

from typing import Any

from featureaudit.result import Plot, Series


def bars(title: str, measure: str, figures: dict[str, float], **more: Any) -> Plot:
    series = Series(name=measure, style="bar", y=tuple(figures.values()))
    return Plot(title=title, categories=tuple(figures), series=(series,), horizontal=True, **more)
