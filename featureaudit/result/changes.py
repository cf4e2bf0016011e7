"""What a nightly run found different from the run before."""

from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.result.base import Record
from featureaudit.result.findings import Finding

# A finding is worse once its size has grown by this factor.
WORSE = 1.25


class Resolved(Record, frozen=True, kw_only=True):
    id: str
    check: str
    severity: Severity
    message: str
    group: str = ""


class Event(Record, frozen=True, kw_only=True):
    """One line of a run's story. It stands for a group of findings."""

    word: str  # "new", "worse" or "resolved"; empty if it only fails a gate that has changed.
    severity: Severity
    message: str
    id: str
    date: str  # Of the run.

    @property
    def line(self) -> str:
        return f"{self.word} {self.severity}: {self.message} [{self.id}]".lstrip()


class Changes(Record, frozen=True, kw_only=True):
    since: str  # When the previous run was made, as an ISO timestamp.
    new: tuple[str, ...] = ()  # Finding ids.
    worse: tuple[str, ...] = ()
    resolved: tuple[Resolved, ...] = ()
    notes: tuple[str, ...] = ()  # Sentences on the schema, the row count and the ranking.
    stale: bool = False  # The input has not been refreshed.


def is_worse(finding: Finding, severity: Severity | None, size: float | None) -> bool:
    """Whether the finding has grown past how it once stood."""
    if severity and severity != finding.severity:
        return SEVERITIES.index(finding.severity) < SEVERITIES.index(severity)
    return bool(size and finding.size and finding.size > WORSE * size)
