"""The history page: what happened on each night, the trends, and a link to each report."""

from collections.abc import Sequence
from datetime import datetime

from featureaudit.phrasing import listed
from featureaudit.report.environment import render
from featureaudit.result import Figure, Mark, Plot, Series, Status
from featureaudit.result.base import Record
from featureaudit.result.changes import Event

# An axis that reaches down to this keeps a small change from looking large.
_ZERO = Mark(axis="y", at=0)


class RunSummary(Record, frozen=True, kw_only=True):
    created: str  # An ISO timestamp, in UTC.
    rows: int
    high: int = 0  # Findings that are not accepted, by severity.
    medium: int = 0
    low: int = 0
    new: int = 0
    worse: int = 0
    resolved: int = 0
    events: tuple[Event, ...] = ()  # The most pressing of those.
    stale: bool = False
    faults: tuple[str, ...] = ()  # Its checks, outputs and notifications that failed.
    score: Figure = None  # Without the leaks.
    metric: str = ""
    status: Status | None = None
    link: str = ""  # The report's path relative to the page, with forward slashes, not yet quoted.

    @property
    def tally(self) -> str:
        """As in "1 new and 2 resolved"; empty if nothing changed."""
        counts = {"new": self.new, "worse": self.worse, "resolved": self.resolved}
        return listed([f"{count:,} {word}" for word, count in counts.items() if count])

    @property
    def unlisted(self) -> int:
        return self.new + self.worse + self.resolved - len(self.events)


class Failure(Record, frozen=True, kw_only=True):
    """A run that left no audit."""

    created: str
    reason: str
    after: int  # The number of the run before it.


def render_index(name: str, story: Sequence[RunSummary | Failure]) -> str:
    """The `story` is in the order in which it happened, whatever the clock said."""
    runs = [each for each in story if isinstance(each, RunSummary)]
    trends = _trends(sorted(runs, key=lambda run: run.created)) if runs[1:] else []
    return render("index.html", name=name, story=story, runs=runs, trends=trends)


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
