"""A run in a few lines, for the history's index and for those to be notified."""

from collections import Counter
from collections.abc import Sequence

from featureaudit.config.settings import SEVERITIES
from featureaudit.report.groups import grouped, resolved_lines
from featureaudit.report.index import RunSummary
from featureaudit.report.summary import Summary
from featureaudit.result import Audit, Finding, Resolved
from featureaudit.result.changes import Event

MOST_EVENTS = 12


def events_of(audit: Audit, findings: Sequence[Finding]) -> list[Event]:
    """One for each group. With no earlier run to go by, every finding is new."""
    change = Summary(audit).change if audit.changes else lambda finding: "new"
    return [
        Event(
            word=change(group.lead),
            severity=group.lead.severity,
            message=group.lead.message + group.also,
            id=group.lead.id,
            date=audit.provenance.created[:10],
        )
        for group in grouped(findings)
    ]


def _resolved(audit: Audit) -> list[Event]:
    groups: dict[str, list[Resolved]] = {}
    for gone in audit.changes.resolved if audit.changes else ():
        groups.setdefault(gone.group or gone.id, []).append(gone)
    return [
        Event(
            word="resolved",
            severity=min((gone.severity for gone in group), key=SEVERITIES.index),
            message=resolved_lines(group)[0],
            id=group[0].id,
            date=audit.provenance.created[:10],
        )
        for group in groups.values()
    ]


def summary_of(audit: Audit, faults: Sequence[str]) -> RunSummary:
    summary, score = Summary(audit), audit.scores.honest
    changed = [f for f in audit.findings if summary.change(f) or not (audit.changes or f.accepted)]
    events = [*events_of(audit, changed), *_resolved(audit)]
    events.sort(key=lambda event: SEVERITIES.index(event.severity))
    words = Counter(event.word for event in events)
    return RunSummary(
        created=audit.provenance.created,
        rows=audit.dataset.rows,
        high=summary.counts["high"],
        medium=summary.counts["medium"],
        low=summary.counts["low"],
        new=words["new"],
        worse=words["worse"],
        resolved=words["resolved"],
        events=tuple(events[:MOST_EVENTS]),
        stale=bool(audit.changes and audit.changes.stale),
        faults=tuple(faults),
        score=score.value if score else None,
        metric=score.metric if score else "",
        status=audit.verdict.status if audit.verdict else None,
    )
