"""What the checks report."""

import hashlib
import json
from collections.abc import Iterable
from datetime import date
from typing import Literal

from featureaudit.config.settings import Severity
from featureaudit.result.advice import Proposal
from featureaudit.result.base import Figure, Grid, Record
from featureaudit.result.charts import Chart


class Accepted(Record, frozen=True, kw_only=True):
    reason: str
    expires: date | None = None


class Segment(Record, frozen=True, kw_only=True):
    column: str
    value: str


class Finding(Record, frozen=True, kw_only=True):
    check: str = ""  # Triage fills in `check`, `id` and `accepted`.
    id: str = ""
    severity: Severity
    columns: tuple[str, ...]  # Only the columns at fault.
    message: str  # What is wrong, in a sentence with its numbers.
    remedy: str  # What to do about it.
    at: str | None = None  # The ISO date on which a change starts.
    until: str | None = None  # The last ISO date that it affects, if it ends.
    segment: Segment | None = None  # The rows that it is confined to.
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
    group: str = ""  # Findings that share one have a common cause, and are shown together.
    # Other ids that stand for it, as those of the findings merged into it do; each with its size.
    aliases: dict[str, Figure] = {}

    @property
    def family(self) -> str:
        return self.check.partition("/")[0]

    def is_against(self, role: str) -> bool:
        """Whether it comes from a comparison with this reference, whose role opens its `key`."""
        return self.family == "drift" and self.key.partition(":")[0] == role


class CheckRun(Record, frozen=True, kw_only=True):
    check: str
    title: str
    why: str  # Why a finding of this check matters.
    status: Literal["passed", "flagged", "not run", "failed"]
    thresholds: dict[str, float] = {}
    value: str = ""  # What was measured, or why nothing was.


def finding_id(check: str, columns: Iterable[str], key: str) -> str:
    digest = hashlib.sha256(json.dumps([check, sorted(columns), key]).encode()).hexdigest()
    return f"{check.partition('/')[2]}-{digest[:8]}"
