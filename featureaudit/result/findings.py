"""What the checks report."""

from datetime import date
from typing import Literal

from featureaudit.config.settings import Severity
from featureaudit.result.advice import Proposal
from featureaudit.result.base import Figure, Grid, Record
from featureaudit.result.charts import Chart


class Accepted(Record, frozen=True, kw_only=True):
    reason: str
    expires: date | None = None


class Finding(Record, frozen=True, kw_only=True):
    check: str = ""  # The runner fills in `check` and `id`.
    id: str = ""
    severity: Severity
    columns: tuple[str, ...]  # Only the columns at fault.
    message: str  # What is wrong, in a sentence with its numbers.
    remedy: str  # What to do about it.
    at: str | None = None  # The ISO date on which a change starts.
    until: str | None = None  # The last ISO date that it affects, if it ends.
    details: tuple[str, ...] = ()
    tables: tuple[Grid, ...] = ()
    chart: Chart | None = None
    sampled: bool = False
    # Tells apart one check's findings on the same columns. Part of `id`: keep it stable from
    # night to night, and free of users' values.
    key: str = ""
    size: Figure = None  # How bad, as a share or an effect size; larger is worse.
    proposals: tuple[Proposal, ...] = ()
    accepted: Accepted | None = None

    @property
    def family(self) -> str:
        return self.check.partition("/")[0]

    def is_against(self, role: str) -> bool:
        """Whether it comes from a comparison with this reference, whose role opens its `key`."""
        return self.family == "drift" and self.key.partition(":")[0] == role

    @property
    def leaks(self) -> tuple[str, ...]:
        """The columns that it accuses of leakage, unless the user has accepted it."""
        accuses = self.family == "leakage" and self.severity != "low" and not self.accepted
        return tuple(proposal.column for proposal in self.proposals) if accuses else ()


class CheckRun(Record, frozen=True, kw_only=True):
    check: str
    title: str
    why: str  # Why a finding of this check matters.
    status: Literal["passed", "flagged", "not run", "failed"]
    thresholds: dict[str, float] = {}
    value: str = ""  # What was measured, or why nothing was.
