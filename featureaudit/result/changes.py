"""What a nightly run found different from the run before."""

from featureaudit.result.base import Record
from featureaudit.settings import Severity


class Resolved(Record, frozen=True, kw_only=True):
    id: str
    check: str
    severity: Severity
    message: str


class Changes(Record, frozen=True, kw_only=True):
    since: str  # When the previous run was made, as an ISO timestamp.
    new: tuple[str, ...] = ()  # Finding ids.
    worse: tuple[str, ...] = ()
    resolved: tuple[Resolved, ...] = ()
    notes: tuple[str, ...] = ()  # Sentences on the schema, the row count and the ranking.
    stale: bool = False  # The input has not been refreshed.
