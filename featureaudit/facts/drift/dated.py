"""A fact for each dated change in a column."""

from collections import Counter
from collections.abc import Callable, Sequence

from featureaudit import phrasing
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.incidents import Incident
from featureaudit.analyses.timeline.located import located_incidents
from featureaudit.analyses.timeline.timeline import Timeline, timeline_of
from featureaudit.analyses.timeline.volume import gap_bounds
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.facts.drift.identity import dated_keys, identified
from featureaudit.facts.drift.severity import (
    SERIOUS,
    Importance,
    by_size,
    importance_of,
    review,
    unit_severity,
    weighed,
)
from featureaudit.facts.drift.timeline_charts import MOST_CHARTS, Span, timeline_chart
from featureaudit.facts.fact import Fact, Facts
from featureaudit.result import Figure
from featureaudit.result.findings import finding_id
from featureaudit.scanning.scan import Scan

SERIOUS_SHARE = 0.02  # Of the rows, for a column that is empty or frozen.
IN_DOUBT = "It may be only a season or chance. Act only if you know that something changed then."
IN_THE_MIX = "Find out why the mix changed. Train and test on the mix that the model will meet."
LARGE_SEGMENT = 0.05  # Of the rows. Wrong values in a smaller one are no reason to stop.
# The check that reports each kind of change. The other kinds are steps.
OWNERS = {
    "gap": "drift/row-count",
    "count": "drift/row-count",
    "unit": "drift/unit-change",
    "empty": "drift/outage",
    "missing": "drift/outage",
    "frozen": "drift/frozen",
    "levels": "drift/categories",
    "reversal": "drift/relation",
    "relation": "drift/relation",
}
DIRECTIONS = {1: " up", -1: " down", 0: ""}


def dated_facts(
    scan: Scan,
    check: str,
    remedy: Callable[[Change, Timeline], str],
    serious: float = SERIOUS,
    serious_share: float = SERIOUS_SHARE,
    incidents: Sequence[Incident] | None = None,
) -> Facts:
    """One for each change of the kinds that the check owns, whatever else happened on its date."""
    timeline, keyed = timeline_of(scan), []
    incidents = located_incidents(scan) if incidents is None else incidents
    for incident, aliases in zip(incidents, _incident_ids(incidents), strict=True):
        own = (change for change in incident.changes if _owner(change) == check)
        graded = [(_severity(scan, change, serious, serious_share), change) for change in own]
        graded.sort(key=lambda each: (SEVERITIES.index(each[0]), -each[1].size))
        for place, (severity, change) in enumerate(graded):
            column, message = change.column, _sentence(timeline, change)
            at, until = _dates(timeline, change)
            spans = [_span(timeline, change)]
            fact = Fact(
                severity=severity,
                columns=(column.name,),
                message=message,
                remedy=_remedy(change, remedy(change, timeline)),
                at=timeline.iso(at),
                until=None if until is None else timeline.iso(until),
                segment=change.segment.shown if change.segment else None,
                details=(*axis_note(timeline), *(change.segment.note if change.segment else ())),
                chart=timeline_chart(timeline, column, change.trace, spans, message, _where(change))
                if place < MOST_CHARTS
                else None,
                sampled=not scan.complete,
                size=round(change.size, 3),
                proposals=review(scan, column, severity, f"It {_what(timeline, change)}."),
                group=incident.group,
                aliases=aliases,
                told_by=_id(timeline, change.account) if change.account else "",
            )
            keyed.append((fact, _keys(timeline, change)))
    yield found_in(timeline, len(keyed), "such change")
    yield from identified(check, keyed)


def _keys(timeline: Timeline, change: Change) -> list[str]:
    what = change.kind + DIRECTIONS[change.direction]
    if change.segment and change.rows is not None:
        what += f" in {change.segment.key}"
    return dated_keys(timeline, what, change.edge, change.slack)


def _id(timeline: Timeline, change: Change) -> str:
    return finding_id(_owner(change), [change.column.name], _keys(timeline, change)[0])


def _remedy(change: Change, usual: str) -> str:
    if change.mix:
        return IN_THE_MIX
    if change.doubtful and change.kind not in OWNERS:
        return IN_DOUBT
    return f"For {change.segment.name} only: {phrasing.lowered(usual)}" if change.segment else usual


def _owner(change: Change) -> str:
    steps = "drift/target" if change.column.role == "target" else "drift/shift"
    return OWNERS.get(change.kind, steps)


def _incident_ids(incidents: Sequence[Incident]) -> list[dict[str, Figure]]:
    """Stored acceptances and histories may know all of a date's changes by one id and size."""
    turns: Counter[tuple[str, frozenset[str]]] = Counter()

    def numbered(incident: Incident) -> dict[str, Figure]:
        turns[subject := (_owner(incident.lead), frozenset(incident.names))] += 1
        return {finding_id(*subject, str(turns[subject])): round(incident.lead.size, 3)}

    return [{} if i.unreliable or i.lead.rows is not None else numbered(i) for i in incidents]


def _severity(scan: Scan, change: Change, serious: float, serious_share: float) -> Severity:
    severity = "low" if change.innocent else _by_kind(scan, change, serious, serious_share)
    if severity == "high" and change.segment and change.rows is not None:
        # A model still has the other segments, and can see that this one's values are missing.
        share = (change.segment.of.codes == change.segment.code).mean()
        return "high" if change.kind != "empty" and share >= LARGE_SEGMENT else "medium"
    return severity


def _by_kind(scan: Scan, change: Change, serious: float, serious_share: float) -> Severity:
    importance, rows = importance_of(scan, change.column), timeline_of(scan).size
    if change.unit:
        return unit_severity(change.unit, importance)
    if change.doubtful or change.brief:
        return "low"
    if change.kind in ("empty", "frozen") and change.stop is not None:
        if change.stop == rows:  # It will be no better when the model is used.
            return "high" if importance == Importance.KEY else "medium"
        return by_size((change.stop - change.start) / rows, serious_share, importance)
    if change.kind == "reversal" and change.size >= 2 * serious:
        return "high"
    if change.kind in ("reversal", "relation"):  # A reversal hides the column's use.
        return by_size(change.size, serious, Importance.USEFUL)
    return by_size(weighed(change.column, change.size), serious, importance)


def _dates(timeline: Timeline, change: Change) -> Span:
    """When the data changes, and the last moment affected if it changes back."""
    if change.start and change.stop != timeline.size:
        return _span(timeline, change)
    return float(timeline.moments[change.edge]), None


def _span(timeline: Timeline, change: Change) -> Span:
    if change.kind == "gap" and change.stop is None:
        return gap_bounds(timeline, change)
    last = None if change.stop is None else float(timeline.moments[change.stop - 1])
    return float(timeline.moments[change.start]), last


def when(timeline: Timeline, change: Change) -> str:
    at, until = _dates(timeline, change)
    first = timeline.spell(at)
    if until is not None:
        last = timeline.spell(until)
        return f"from {first} to {last}" if first != last else f"for a while at {first}"
    if change.stop is None:
        return f"from {first}"
    return f"from {first} onwards" if change.start else f"before {first}"


def _sentence(timeline: Timeline, change: Change) -> str:
    name = change.column.name
    subject = f"The target {name}" if change.column.role == "target" else name
    if change.column is timeline.time:
        subject = f"By {name}, the table"
    rows = phrasing.counted(change.rows, "row") if change.rows and change.kind != "count" else ""
    figures = "; ".join(filter(None, [rows, change.figures]))
    sentence = f"{subject} {_what(timeline, change)}{f' ({figures})' * bool(figures)}."
    if change.segment and change.rows is None and change.column is not change.segment.of.column:
        return f"{sentence} That comes from {change.segment.name} alone."
    return f"{sentence} {change.mix}".strip()


def _where(change: Change) -> str:
    return f" in {change.segment.name}" if change.segment and change.rows is not None else ""


def _what(timeline: Timeline, change: Change) -> str:
    return f"{change.verb}{_where(change)} {when(timeline, change)}"


def found_in(timeline: Timeline, count: int, noun: str) -> str:
    """What a check measured, for the table of checks."""
    periods = phrasing.counted(len(timeline.periods.starts), "period")
    return f"{phrasing.counted(count, noun)} in {periods} of {timeline.time.name}."


def axis_note(timeline: Timeline) -> tuple[str, ...]:
    if timeline.time.role == "time":
        return ()
    name = timeline.time.name
    return (f"The rows were ordered by {name}, the inferred time column; --time names another.",)
