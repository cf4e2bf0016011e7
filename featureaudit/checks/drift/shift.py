"""An abrupt change in a column.

Finds: A date on which a column's level, spread or shape steps, or the shares of its categories do.
The step must be too sharp for the column's own noise, autocorrelation, trend and seasons.
It is sought in the whole table, and within each segment.

Why: Rows from before the change describe a process that is gone.

Wrong when: The table covers little more than a year and the step is seasonal; or the column is
meant to move in steps, as a price list does.

Do: Find the cause. Correct a change in measurement; after a real one, train on the later rows, or
validate forward in time.
"""

from featureaudit import phrasing
from featureaudit.analyses.segments import segmentations_of
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.search import drift_over_time
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.dated import dated_facts
from featureaudit.facts.drift.severity import SERIOUS
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious: float = SERIOUS) -> Facts:
    drift = drift_over_time(scan)
    followed = phrasing.counted(len(drift.columns), "column")
    yield f"Followed {followed} by {drift.timeline.time.name}."
    if drift.unexamined:
        yield f"The {drift.unexamined:,} columns that move least were not dated."
    for segments in segmentations_of(scan):
        yield f"Also within {segments.size:,} segments of {segments.column.name}."
    yield from dated_facts(scan, "drift/shift", _remedy, serious)


def _remedy(change: Change, timeline: Timeline) -> str:
    if change.stop is not None:
        return "Find out what happened then. Leave those rows out if it will not happen again."
    return (
        "Find out what happened on that date. If the measurement changed, correct one side; if "
        "the world did, favour the later rows and validate forward in time."
    )
