"""Gaps where there should be none, and the reverse.

Finds: Where a column is filled exactly when another has certain values, as an end date is for
closed accounts, the few rows that lack a value or have one against that rule. It is medium from the
share `share` of the rows, unless the exceptions could well be natural.

Why: One of the two columns was not updated, so the row says two different things.

Wrong when: The value is optional in rare cases.

Do: Fill in the value, or correct the other column.
"""

from featureaudit.config.settings import Settings
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import learned
from featureaudit.scanning.scan import Scan

REMEDY = "Fill in or remove the value on those rows, or correct the other column."


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    return learned(
        scan,
        settings,
        "gaps",
        share,
        "pattern",
        "are filled or missing against their pattern",
        REMEDY,
    )
