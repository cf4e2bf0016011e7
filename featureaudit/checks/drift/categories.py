"""Categories appear, vanish or are renamed.

Finds: A category that is absent before some date or after it, for far longer than it is ever
absent in between. One that vanishes as another of like share appears is reported as renamed. One
that is soon gone again is low.

Why: A model has learnt nothing about a new label, and what it learnt about the old one is lost.

Wrong when: The table covers about a year or less and the category is seasonal.

Do: Map renamed labels to one spelling. Make sure that the encoder copes with unseen ones.
"""

from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.dated import dated_facts
from featureaudit.facts.drift.severity import SERIOUS
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious: float = SERIOUS) -> Facts:
    yield from dated_facts(scan, "drift/categories", _remedy, serious)


def _remedy(change: Change, timeline: Timeline) -> str:
    if change.column.role == "target":
        return "Find out whether the labelling changed, and relabel one side to match the other."
    return (
        "If a label was renamed, map the old one to the new. Otherwise train on rows that hold "
        "the categories now in use, and make sure that the encoder copes with unseen ones."
    )
