"""An abrupt change in the target.

Finds: A date on which the target's level, spread or shape steps, or the shares of its classes do.
A smaller step counts than in a feature.

Why: The definition or the base rate has changed, so a model trained across the date is wrong on
both sides of it.

Wrong when: The features explain the change. If the latest rows differ, their outcomes may just not
be complete yet.

Do: Find out whether the labelling changed. Train and calibrate on the later rows.
"""

from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.dated import dated_facts
from featureaudit.facts.drift.severity import SERIOUS
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious: float = SERIOUS) -> Facts:
    scan.need_target()
    yield from dated_facts(scan, "drift/target", _remedy, serious)


def _remedy(change: Change, timeline: Timeline) -> str:
    if change.stop is not None:
        return "Find out what happened then. Leave those rows out if it will not happen again."
    return (
        "Find out whether the target's definition changed, or the later outcomes are incomplete. "
        "If the change is real, train and calibrate on the later rows."
    )
