"""The history page: trends over the runs, and a link to each report."""

from collections.abc import Sequence
from datetime import datetime

from featureaudit.report.environment import render
from featureaudit.result import Figure, Mark, Plot, Series, Status
from featureaudit.result.base import Record

# An axis that reaches down to this keeps a small change from looking large.
_ZERO = Mark(axis="y", at=0)


class RunSummary(Record, frozen=True, kw_only=True):
    created: str  # An ISO timestamp, in UTC.
    rows: int
    high: int = 0  # Findings that are not accepted, by severity.
    medium: int = 0
    low: int = 0
    new: int = 0
    score: Figure = None  # Without the leaks.
    metric: str = ""
    status: Status | None = None
    link: str = ""  # The report's path relative to the page, with forward slashes, not yet quoted.


def render_index(name: str, runs: Sequence[RunSummary]) -> str:
    runs = sorted(runs, key=lambda run: run.created)
    return render("index.html", name=name, runs=runs, trends=_trends(runs) if runs[1:] else [])


def _trends(runs: Sequence[RunSummary]) -> list[Plot]:
    times = tuple(datetime.fromisoformat(run.created).timestamp() for run in runs)

    def trend(title: str, field: str, floor: Mark = _ZERO) -> Plot:
        line = Series(name=title, style="line", x=times, y=tuple(getattr(r, field) for r in runs))
        return Plot(title=title, series=(line,), x_scale="time", marks=(floor,))

    trends = [trend(f"{kind.capitalize()} findings", kind) for kind in ("high", "medium", "new")]
    trends.append(trend("Rows", "rows"))
    if metrics := [run.metric for run in runs if run.score is not None]:
        guessing = Mark(axis="y", at=0.5 if metrics[-1] == "AUC" else 0, label="guessing")
        trends.append(trend(f"{metrics[-1] or 'Score'} without the leaks found", "score", guessing))
    return trends
