"""A change of unit.

Finds: A column whose values are multiplied by a power of ten from some date, or by a well-known
factor such as 60 or 2.54, or that goes from Celsius to Fahrenheit or kelvin.
It is sought in the whole table, and within each segment.

Why: The same number means two things, so a model learns neither.

Wrong when: The quantity itself jumped by such a factor, and its spread with it.

Do: Convert one side of the date to the other's unit, and fix the source.
"""

from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.drift.dated import dated_facts, when
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    yield from dated_facts(scan, "drift/unit-change", _remedy)


def _remedy(change: Change, timeline: Timeline) -> str:
    assert change.unit is not None
    return (
        f"Confirm the unit with the source. Then, {when(timeline, change)}, {change.unit.undoing}; "
        "or convert the other rows, if the new unit is here to stay."
    )
