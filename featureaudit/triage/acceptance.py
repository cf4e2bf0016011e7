"""Whether one of the user's acceptances covers a finding."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from featureaudit.config.settings import Acceptance
from featureaudit.result import Accepted, Finding
from featureaudit.result.changes import is_worse
from featureaudit.result.findings import finding_id


def acceptance_of(finding: Finding, entries: Sequence[Acceptance], today: date) -> Accepted | None:
    for entry in entries:
        sizes = finding.aliases | {finding.id: finding.size}
        # Mending one of a finding's columns changes its id, and must not undo its acceptance.
        if finding.columns and set(finding.columns) < set(entry.columns):
            sizes.setdefault(finding_id(finding.check, entry.columns, finding.key), finding.size)
        if entry.id not in sizes or entry.has_expired(today):
            continue
        # Seen within its segment, a change is graded higher than it was in the whole table.
        severity = None if finding.segment and entry.id != finding.id else entry.severity
        if not is_worse(replace(finding, size=sizes[entry.id]), severity, entry.size):
            return Accepted(reason=entry.reason, expires=entry.expires)
    return None
