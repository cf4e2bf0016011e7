"""An unreliable period.

Finds: A stretch of time, holding at most a third of the rows, in which three columns or more are
empty, frozen or extreme together.

Why: It points to a pilot phase, an outage or a botched load. Even the columns that look normal in
those rows are suspect.

Wrong when: Something real and extreme happened, which the model should know about; or the columns
were simply added later.

Do: Filter those rows out before training.
"""

from functools import partial

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.timeline.incidents import Incident, rows_between
from featureaudit.analyses.timeline.located import located_incidents
from featureaudit.analyses.timeline.timeline import Timeline, timeline_of
from featureaudit.facts.drift.dated import axis_note, found_in, when
from featureaudit.facts.drift.identity import dated_keys, identified
from featureaudit.facts.drift.severity import Importance, importance_of
from featureaudit.facts.drift.timeline_charts import timeline_chart
from featureaudit.facts.fact import Fact, Facts
from featureaudit.result import Grid
from featureaudit.result.findings import finding_id
from featureaudit.rules.conditions import identifier, where_option
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.scan import Scan

FEWEST_ROWS = 15  # Lags alone leave a few rows empty at the start of a series.
MOST_LISTED = 30
CHECK = "drift/unreliable-period"
STATES = {"empty": "empty", "missing": "empty", "frozen": "frozen"}


def run(scan: Scan, *, serious_share: float = 0.05) -> Facts:
    timeline, keyed = timeline_of(scan), []
    periods = (i for i in located_incidents(scan) if i.unreliable and i.lead.rows is None)
    for turn, incident in enumerate(periods, 1):
        keys = dated_keys(timeline, "period", incident.edge, incident.lead.slack)
        keyed.append((_fact(scan, incident, turn, serious_share), keys))
    yield found_in(timeline, len(keyed), "unreliable spell")
    yield from identified(CHECK, keyed)


def _fact(scan: Scan, incident: Incident, turn: int, serious_share: float) -> Fact:
    assert incident.unreliable is not None
    timeline, (start, stop) = timeline_of(scan), incident.unreliable
    low, high = _bounds(timeline, start, stop)
    claim = partial(rows_between, clock=timeline.periods.clock, low=low, high=high)
    rows = int(scan.table.count([timeline.time], claim))
    share, ends = rows / scan.rows, start > 0 and stop < timeline.size
    first, last = timeline.moments[[start, stop - 1]].tolist()
    dates = f"from {timeline.when(start)} " + (f"to {timeline.spell(last)}" if ends else "onwards")
    if ends and timeline.when(start) == timeline.spell(last):
        dates = f"at {timeline.when(start)}"
    if not start:
        dates = f"before {timeline.when(stop)}"
    useful = any(importance_of(scan, c.column) >= Importance.USEFUL for c in incident.changes)
    # Extreme values alone may be a real event.
    broken = any(change.kind in STATES for change in incident.changes)
    serious = broken and share >= serious_share and rows >= FEWEST_ROWS and useful
    message = (
        f"The {rows:,} rows {dates} ({phrasing.percent(share)} of the table) are unreliable: "
        f"{_states(incident)}."
    )
    segment, *others = {change.segment for change in incident.changes}
    segment = None if others else segment
    message += f" Only {segment.name} is affected." if segment else ""
    where = f"in {segment.name} " if segment else ""
    lead, listed = incident.lead, incident.changes[:MOST_LISTED]
    lines = tuple((c.column.name, c.verb, when(timeline, c), c.figures) for c in listed)
    return Fact(
        severity="high" if serious else "medium",
        columns=incident.names,
        message=message,
        remedy=f"Unless there is a good explanation, {where}{_filter(timeline, start, stop)}.",
        at=timeline.iso(timeline.moments[incident.edge]),
        until=timeline.iso(last) if ends else None,
        segment=segment.shown if segment else None,
        details=axis_note(timeline),
        tables=(
            Grid(title="What changes", header=("Column", "Change", "When", "Size"), rows=lines),
        ),
        chart=timeline_chart(
            timeline, lead.column, lead.trace, [(first, last)], "The unreliable period is shaded."
        ),
        size=share,
        group=incident.group,
        aliases={finding_id(CHECK, incident.names, str(turn)): share},  # As stored files know it.
    )


def _bounds(timeline: Timeline, start: int, stop: int) -> tuple[float, float]:
    """From the first moment up to the one after the last, as exactly as the filter spells them."""
    low = timeline.moments[start] if start else -np.inf
    high = timeline.moments[stop] if stop < timeline.size else np.inf
    if timeline.time.field.storage != "datetime":
        return low, high
    grain = {"D": DAY, "m": 60}.get(timeline.precision, 1)
    # A day that is partly bad goes whole.
    after = np.floor(timeline.moments[stop - 1] / grain) * grain + grain
    return np.floor(low / grain) * grain, max(after, np.floor(high / grain) * grain)


def _filter(timeline: Timeline, start: int, stop: int) -> str:
    time = timeline.time
    if time.field.storage == "datetime":
        ends = [
            f"'{timeline.spell(m)}'" if np.isfinite(m) else ""
            for m in _bounds(timeline, start, stop)
        ]
    elif values := time.show.figures(time.values[timeline.rows.take([start, stop], mode="clip")]):
        ends = [np.format_float_positional(value, trim="-") for value in values]
    else:
        return "leave those rows out"
    tests = [f"{identifier(time.name)} < {ends[0]}"] * bool(start)
    tests += [f"{identifier(time.name)} >= {ends[1]}"] * (stop < timeline.size)
    return f"keep only the other rows: {where_option(' OR '.join(tests))}"


def _states(incident: Incident) -> str:
    names: dict[str, dict[str, None]] = {}
    for change in incident.changes:
        state = STATES.get(change.kind, "extreme" if change.size >= 1.5 else "different")
        names.setdefault("in another unit" if change.unit else state, {})[change.column.name] = None
    return "; ".join(
        f"{phrasing.listed(list(some), 4)} {'is' if len(some) == 1 else 'are'} {state}"
        for state, some in names.items()
    )
