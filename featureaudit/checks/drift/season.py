"""Columns follow a season.

Finds: Columns that repeat a daily, weekly or yearly pattern.

Why: It is no fault, but a model that is trained or tested on part of the cycle will mislead.

Wrong when: Two events fell on the same dates by chance.

Do: Train and test on whole cycles, and consider the hour, weekday or month as a feature.
"""

from featureaudit import phrasing
from featureaudit.facts.drift.movement_findings import movement_finding, movements_of
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    movements = movements_of(scan, seasonal=True)
    yield f"Columns with a season: {len(movements):,}."
    if movements:
        names = [movement.column.name for movement in movements]
        yield movement_finding(
            scan,
            movements,
            f"{phrasing.listed(names)} repeat{'s' * (len(names) == 1)} with the clock or the "
            "calendar. That is a season, not a fault.",
            "Train and test on whole cycles, and consider giving the model the place in the cycle.",
            "The pattern repeats.",
        )
