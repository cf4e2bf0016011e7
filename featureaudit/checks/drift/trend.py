"""Columns move slowly over time.

Finds: Columns that rise, fall or wander without a break, that move in many steps, or whose
categories keep coming and going. The target counts too.

Why: It is seldom a fault, but a random split will flatter a model, and the model will age.

Wrong when: The table covers about a year or less, and the movement is a season.

Do: Validate forward in time and plan to retrain. Consider changes or ratios in place of levels.
"""

from featureaudit import phrasing
from featureaudit.facts.drift.movement_findings import movement_finding, movements_of
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan

WORDING = {  # For one column, and for several.
    "rises": ("rises gradually", "rise gradually"),
    "falls": ("falls gradually", "fall gradually"),
    "mix": ("changes its mix gradually", "change their mix gradually"),
    "wanders": ("moves slowly up and down", "move slowly up and down"),
    "steps": ("moves in many steps", "move in many steps"),
    "patchy": ("is missing on and off", "are missing on and off"),
    "turnover": ("keeps gaining or losing categories", "keep gaining or losing categories"),
}


def run(scan: Scan) -> Facts:
    movements = movements_of(scan, seasonal=False)
    yield f"Columns that move slowly: {len(movements):,}."
    if not movements:
        return
    names: dict[str, list[str]] = {}
    for movement in movements:
        names.setdefault(movement.kind, []).append(movement.column.name)
    parts = (
        f"{phrasing.listed(some)} {WORDING[kind][len(some) > 1]}" for kind, some in names.items()
    )
    yield movement_finding(
        scan,
        movements,
        f"Over time, {'; '.join(parts)}.",
        "Validate forward in time, not on a random split, and plan to retrain.",
        "No single date accounts for the movement.",
    )
