"""A gap or a jump in the number of rows.

Finds: A stretch of time without rows, far longer than the usual nights, weekends and holidays; and
a date from which rows come much more or less often.
It is sought in the whole table, and within each segment.

Why: A load was lost or repeated, or a source came or went, so the table no longer stands for one
population throughout.

Wrong when: The business really did pause or grow at a stroke.

Do: Compare with the source's own counts. Reload what is missing.
"""

from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.dated import dated_facts
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious: float = 0.8) -> Facts:
    yield from dated_facts(scan, "drift/row-count", _remedy, serious)


def _remedy(change: Change, timeline: Timeline) -> str:
    if change.kind == "gap":
        return (
            "Load the missing rows if they exist. Do not let lags or windows reach across the gap."
        )
    return "Check whether a source came or went on that date, or rows were lost or loaded twice."
