"""A column starts, stops or goes missing for a while.

Finds: A stretch of time in which a column is empty or holds only placeholders, and a date from
which it is missing much more or less often.
It is sought in the whole table, and within each segment.

Why: A model can read the date from the gaps. A column that has stopped will not be there when the
model is used.

Wrong when: The column does not apply in that period. Gaps that recur, at weekends or in the same
weeks of each year, are not reported.

Do: Drop a column that has stopped. Otherwise backfill it, or train on the period in which it is
filled.
"""

from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.dated import SERIOUS_SHARE, dated_facts
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious_share: float = SERIOUS_SHARE) -> Facts:
    yield from dated_facts(scan, "drift/outage", _remedy, serious_share=serious_share)


def _remedy(change: Change, timeline: Timeline) -> str:
    if change.kind == "missing":
        return "Find out what changed in how it is collected; its gaps now tell a model the date."
    if change.column.role == "target":
        return "Leave those rows out of training, or recover their outcomes."
    if change.stop == timeline.size:
        return "Restore its source, or drop it: it will not be there when the model is used."
    if not change.start:
        return "Backfill it, or train on the rows from that date. Do not impute the earlier ones."
    return "Backfill that stretch, or leave its rows out."
