"""Columns move slowly over time.

Finds: Columns that rise, fall or fluctuate without a break, that move in many steps, or whose
categories keep coming and going. The target counts too.

Why: It is seldom a fault, but a random split will flatter a model, and the model will age.

Wrong when: The table covers about a year or less, and the movement is a season.

Do: Validate forward in time and plan to retrain. Consider changes or ratios in place of levels.
"""

from featureaudit.facts.drift.undated import undated_facts
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan

WORDING = {
    "rises": "rises gradually over time",
    "falls": "falls gradually over time",
    "mix": "changes its mix gradually over time",
    "fluctuates": "moves slowly up and down over time",
    "steps": "moves in many steps over time",
    "patchy": "is missing on and off over time",
    "turnover": "keeps gaining or losing categories",
}


def run(scan: Scan) -> Facts:
    remedy = "Validate forward in time, not on a random split, and plan to retrain."
    reading = "No single date accounts for the movement."
    yield from undated_facts(scan, WORDING, "move slowly", remedy, reading)
