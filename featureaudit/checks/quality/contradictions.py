"""Values that contradict the rest of their row.

Finds: Where one column determines another, as a postcode does a city, the scattered cells that
disagree, with the value expected. Where several columns bear on a cell, the majority decides. It is
medium from the share `share` of the rows, unless the exceptions could well be natural.

Why: One of the two was mistyped, or joined from the wrong record.

Wrong when: The value really changed, or a few keys really have two answers.

Do: Correct the cells at their source, or look them up from the key.
"""

from featureaudit.config.settings import Settings
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import learned
from featureaudit.scanning.scan import Scan

REMEDY = "Correct those cells at their source, or look them up from the key."


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    return learned(
        scan,
        settings,
        "lookups",
        share,
        "dependent column",
        "contradict the rest of their row",
        REMEDY,
    )
