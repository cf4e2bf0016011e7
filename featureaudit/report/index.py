"""The history page: trends over the runs, and a link to each report."""

from collections.abc import Sequence

from featureaudit.report.environment import render
from featureaudit.result.base import Figure, Record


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
    return render("index.html", name=name, runs=sorted(runs, key=lambda run: run.created))
