"""Incidents as findings."""

from collections import Counter
from collections.abc import Callable, Sequence

from featureaudit import phrasing
from featureaudit.analyses.stakes import (
    SERIOUS,
    Stake,
    as_fault,
    by_size,
    review,
    stake_of,
    unit_severity,
    weighed,
)
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.incidents import Incident, incidents_of
from featureaudit.analyses.timeline.timeline import Timeline, timeline_of
from featureaudit.analyses.timeline.volume import gap_bounds
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.facts.drift.timeline_charts import Span, timeline_chart
from featureaudit.facts.fact import Fact, Facts
from featureaudit.result import Grid
from featureaudit.scanning.scan import Scan

SERIOUS_SHARE = 0.02  # Of the rows, for a column that is empty or frozen.
MOST_LISTED = 30
STEPS = ("level", "spread", "shape", "shares")
IN_DOUBT = "It may be only a season or chance. Act only if you know that something changed then."
# The check that reports an incident, by the kind of its lead; the rest go to `shift`.
OWNERS = {
    "gap": "row_count",
    "count": "row_count",
    "unit": "unit_change",
    "empty": "outage",
    "missing": "outage",
    "frozen": "frozen",
    "levels": "categories",
}


def owned_by(scan: Scan, check: str) -> list[Incident]:
    return [incident for incident in incidents_of(scan) if _owner(incident) == check]


def _owner(incident: Incident) -> str:
    if incident.unreliable:
        return "unreliable_period"
    lead = incident.lead
    return OWNERS.get(lead.kind, "target" if lead.column.role == "target" else "shift")


def found_in(timeline: Timeline, count: int, noun: str) -> str:
    """What a check measured, for the table of checks."""
    periods = phrasing.counted(len(timeline.periods.names), "period")
    return f"{phrasing.counted(count, noun)} in {periods} of {timeline.time.name}."


def findings_of(
    scan: Scan,
    incidents: Sequence[Incident],
    remedy: Callable[[Change, Timeline], str],
    serious: float = SERIOUS,
    serious_share: float = SERIOUS_SHARE,
) -> Facts:
    timeline = timeline_of(scan)
    yield found_in(timeline, len(incidents), "such change")
    turns: Counter[tuple[str, ...]] = Counter()
    for incident in incidents:
        lead, names = incident.lead, names_in(incident)
        turns[subject := tuple(sorted(names))] += 1
        grades = [_severity(scan, timeline, c, serious, serious_share) for c in incident.changes]
        unsure = all(change.doubtful and change.kind in STEPS for change in incident.changes)
        at, until = dates_of(timeline, lead)
        yield Fact(
            severity=min(grades, key=SEVERITIES.index),
            columns=names,
            message=_message(timeline, incident),
            remedy=IN_DOUBT if unsure else remedy(lead, timeline),
            at=timeline.iso(at),
            until=None if until is None else timeline.iso(until),
            details=axis_note(timeline),
            tables=listing(timeline, incident),
            chart=timeline_chart(
                timeline,
                lead.column,
                lead.trace,
                [span_of(timeline, lead)],
                sentence(timeline, lead),
            ),
            sampled=not scan.complete,
            key=str(turns[subject]),  # Not the date, whose estimate may move from night to night.
            size=round(lead.size, 3),
            proposals=tuple(
                proposal
                for change, grade in zip(incident.changes, grades, strict=True)
                if grade != "low"
                for proposal in review(
                    scan, change.column, f"It {change.verb} {when(timeline, change)}."
                )
            ),
        )


def _severity(
    scan: Scan, timeline: Timeline, change: Change, serious: float, serious_share: float
) -> Severity:
    stake = stake_of(scan, change.column)
    if change.unit:
        return unit_severity(change.unit, stake)
    if change.doubtful or change.brief:
        return "low"
    if change.kind in ("empty", "frozen") and change.stop is not None:
        if change.stop == timeline.size:  # It will be no better when the model is used.
            return as_fault(stake if stake == Stake.KEY else min(stake, Stake.SLIGHT))
        return by_size((change.stop - change.start) / timeline.size, serious_share, stake)
    if change.kind == "reversal" and change.size >= 2 * serious:
        return as_fault(stake if stake == Stake.SET_ASIDE else Stake.KEY)
    if change.kind in ("reversal", "relation"):  # A reversal hides the column's use.
        return by_size(change.size, serious, stake and Stake.USEFUL)
    return by_size(weighed(change.column, change.size), serious, stake)


def names_in(incident: Incident) -> tuple[str, ...]:
    return tuple(dict.fromkeys(change.column.name for change in incident.changes))


def dates_of(timeline: Timeline, change: Change) -> tuple[float, float | None]:
    """When the data changes, and the last moment affected if it changes back."""
    if change.kind == "gap":
        return gap_bounds(timeline, change)
    ends = change.start and change.stop is not None and change.stop < timeline.size
    return float(timeline.moments[change.edge]), span_of(timeline, change)[1] if ends else None


def span_of(timeline: Timeline, change: Change) -> Span:
    if change.kind == "gap":
        return gap_bounds(timeline, change)
    last = None if change.stop is None else float(timeline.moments[change.stop - 1])
    return float(timeline.moments[change.start]), last


def when(timeline: Timeline, change: Change) -> str:
    at, until = dates_of(timeline, change)
    first = timeline.spell(at)
    if until is not None:
        last = timeline.spell(until)
        return f"from {first} to {last}" if first != last else f"for a while at {first}"
    if change.stop is None:
        return f"from {first}"
    return f"from {first} onwards" if change.start else f"before {first}"


def sentence(timeline: Timeline, change: Change) -> str:
    name = change.column.name
    subject = {"target": f"The target {name}"}.get(change.column.role, name)
    if change.column is timeline.time:
        subject = f"By {name}, the table"
    figures = f" ({change.figures})" if change.figures else ""
    return f"{subject} {change.verb} {when(timeline, change)}{figures}."


def _message(timeline: Timeline, incident: Incident) -> str:
    message, others = sentence(timeline, incident.lead), names_in(incident)[1:]
    if not others:
        return message
    lead = incident.lead
    alike = all(c.kind == lead.kind for c in incident.changes)
    if alike and lead.kind in ("empty", "frozen"):
        verb = "are" if others[1:] else "is"
        return f"{message} {phrasing.listed(others)} {verb} {lead.kind} then too."
    shown = ["the number of rows" if name == timeline.time.name else name for name in others]
    verb = "change" if others[1:] else "changes"
    return f"{message} At the same time, {phrasing.listed(shown)} {verb} too."


def listing(timeline: Timeline, incident: Incident) -> tuple[Grid, ...]:
    if len(incident.changes) < 2:
        return ()
    rows = tuple(
        (change.column.name, change.verb, when(timeline, change), change.figures)
        for change in incident.changes[:MOST_LISTED]
    )
    return (Grid(title="What changes", header=("Column", "Change", "When", "Size"), rows=rows),)


def axis_note(timeline: Timeline) -> tuple[str, ...]:
    if timeline.time.role == "time":
        return ()
    return (
        f"The rows were ordered by {timeline.time.name}, the evident date column; "
        "--time names another.",
    )
