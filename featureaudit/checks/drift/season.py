"""Columns follow a season.

Finds: Columns that repeat a daily, weekly or yearly pattern.

Why: It is no fault, but a model that is trained or tested on part of the cycle will mislead.

Wrong when: Two events fell on the same dates by chance.

Do: Train and test on whole cycles, and consider the hour, weekday or month as a feature.
"""

from featureaudit.facts.drift.undated import undated_facts
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    yield from undated_facts(
        scan,
        {"season": "repeats with the clock or the calendar, which is no fault"},
        "follow a season",
        "Train and test on whole cycles, and consider giving the model the place in the cycle.",
        "The pattern repeats.",
    )
