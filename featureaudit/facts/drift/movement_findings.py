"""Undated movements as one low finding."""

from collections.abc import Sequence

from featureaudit.analyses.timeline.change import Movement
from featureaudit.analyses.timeline.search import history_of
from featureaudit.analyses.timeline.timeline import timeline_of
from featureaudit.facts.drift.reporting import axis_note
from featureaudit.facts.drift.timeline_charts import timeline_chart
from featureaudit.facts.fact import Fact
from featureaudit.scanning.scan import Scan


def movements_of(scan: Scan, *, seasonal: bool) -> list[Movement]:
    """The largest for each column still in use: the target's first, then by size."""
    found = (
        movement
        for movement in history_of(scan).movements
        if (movement.kind == "season") == seasonal and movement.column not in scan.aside
    )
    largest: dict[str, Movement] = {}
    for movement in sorted(found, key=lambda m: (m.column is not scan.target, -m.size)):
        largest.setdefault(movement.column.name, movement)
    return list(largest.values())


def movement_finding(
    scan: Scan, movements: Sequence[Movement], message: str, remedy: str, reading: str
) -> Fact:
    timeline, lead = timeline_of(scan), movements[0]
    return Fact(
        severity="low",
        columns=tuple(movement.column.name for movement in movements),
        message=message,
        remedy=remedy,
        details=axis_note(timeline),
        chart=timeline_chart(timeline, lead.column, lead.trace, [], reading),
        sampled=not scan.complete,
        size=round(max(movement.size for movement in movements), 3),
    )
