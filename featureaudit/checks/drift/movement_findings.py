"""Undated movements as one low finding."""

from collections.abc import Sequence

from featureaudit.checks.drift.history.change import Movement
from featureaudit.checks.drift.history.search import history_of
from featureaudit.checks.drift.history.timeline import timeline_of
from featureaudit.checks.drift.reporting import axis_note
from featureaudit.checks.drift.timeline_charts import timeline_chart
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence


def movements_of(evidence: Evidence, *, seasonal: bool) -> list[Movement]:
    """The largest for each column still in use: the target's first, then by size."""
    found = (
        movement
        for movement in history_of(evidence).movements
        if (movement.kind == "season") == seasonal and movement.column.name not in evidence.dropped
    )
    largest: dict[str, Movement] = {}
    for movement in sorted(found, key=lambda m: (m.column is not evidence.target, -m.size)):
        largest.setdefault(movement.column.name, movement)
    return list(largest.values())


def movement_finding(
    evidence: Evidence, movements: Sequence[Movement], message: str, remedy: str, reading: str
) -> Finding:
    timeline, lead = timeline_of(evidence), movements[0]
    return Finding(
        severity="low",
        columns=tuple(movement.column.name for movement in movements),
        message=message,
        remedy=remedy,
        details=axis_note(timeline),
        chart=timeline_chart(timeline, lead.column, lead.trace, [], reading),
        sampled=not evidence.complete,
        size=round(max(movement.size for movement in movements), 3),
    )
