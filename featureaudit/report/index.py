"""The history page: trends over the runs, and a link to each report."""

from collections.abc import Sequence
from datetime import datetime

from featureaudit.report.environment import render
from featureaudit.result import Figure, Plot, Series
from featureaudit.result.base import Record


class RunSummary(Record, frozen=True, kw_only=True):
    created: str  # An ISO timestamp, in UTC.
    rows: int
    high: int = 0  # Findings that are not accepted, by severity.
    medium: int = 0
    low: int = 0
    new: int = 0
    score: Figure = None  # The honest score.
    metric: str = ""
    link: str = ""  # The report's path relative to the page, with forward slashes, not yet quoted.


def render_index(name: str, runs: Sequence[RunSummary]) -> str:
    runs = sorted(runs, key=lambda run: run.created)
    return render("index.html", name=name, runs=runs, trends=_trends(runs) if runs[1:] else [])


def _trends(runs: Sequence[RunSummary]) -> list[Plot]:
    times = tuple(datetime.fromisoformat(run.created).timestamp() for run in runs)

    def trend(title: str, *fields: str) -> Plot:
        lines = (
            Series(name=name, style="line", x=times, y=tuple(getattr(run, name) for run in runs))
            for name in fields
        )
        return Plot(title=title, series=tuple(lines), x_scale="time")

    trends = [trend("Findings", "low", "medium", "high"), trend("New findings", "new")]
    trends.append(trend("Rows", "rows"))
    if scored := [run for run in runs if run.score is not None]:
        trends.append(trend(f"Honest score {scored[-1].metric}".strip(), "score"))
    return trends
