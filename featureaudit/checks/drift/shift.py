"""An abrupt change in a column.

Finds: A date on which a column's level, spread or shape steps, or the shares of its categories do.
The step must be too sharp for the column's own noise, wander, trend and seasons to explain.
Columns that change on one date share a finding.

Why: Rows from before the change describe a process that is gone.

Wrong when: The table covers little more than a year and the step is seasonal; or the column is
meant to move in steps, as a price list does.

Do: Find the cause. Correct a change in measurement; after a real one, train on the later rows, or
validate forward in time.
"""

from featureaudit import phrasing
from featureaudit.analyses.stakes import SERIOUS
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.search import history_of
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.reporting import findings_of, owned_by
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious: float = SERIOUS) -> Facts:
    history = history_of(scan)
    followed = phrasing.counted(len(history.columns), "column")
    yield f"Followed {followed} by {history.timeline.time.name}."
    if history.unexamined:
        yield f"The {history.unexamined:,} least restless of those that move were not dated."
    yield from findings_of(scan, owned_by(scan, "shift"), _remedy, serious)


def _remedy(change: Change, timeline: Timeline) -> str:
    if change.stop is not None:
        return "Find out what happened then. Leave those rows out if it will not happen again."
    return (
        "Find out what happened on that date. If the measurement changed, correct one side; if "
        "the world did, favour the later rows and validate forward in time."
    )
