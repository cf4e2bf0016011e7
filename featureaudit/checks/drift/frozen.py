"""A column freezes at one value.

Finds: A stretch of time in which a column that otherwise varies repeats one value, for far longer
than it does anywhere else.
It is sought in the whole table, and within each segment.

Why: A stuck sensor, a stale cache or a default value looks like data, and is none.

Wrong when: The value really was held, as a fixed price or rate may be.

Do: Make the column missing in that stretch, or leave those rows out.
"""

from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.dated import SERIOUS_SHARE, dated_facts
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious_share: float = SERIOUS_SHARE) -> Facts:
    yield from dated_facts(scan, "drift/frozen", _remedy, serious_share=serious_share)


def _remedy(change: Change, timeline: Timeline) -> str:
    if change.stop == timeline.size:
        return "Check whether its source still updates. Until it does, do not train on it."
    return "Treat those values as missing, or leave those rows out, unless they were really held."
