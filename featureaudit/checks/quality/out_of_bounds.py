"""Values past a natural bound.

Finds: A few negative values in a column that is otherwise never negative, shares over 1 or 100, and
dates in the future. A tail that crosses the bound smoothly, as temperatures cross zero, is left
alone. It is medium from the share `share` of the rows, unless the exceptions could well be natural.

Why: Such a value is impossible, and is usually a slipped sign, a wrong unit or a mistyped year.

Wrong when: The values are real, as refunds and advance bookings are.

Do: Correct the values at their source, or make them missing.
"""

from featureaudit.config.settings import Settings
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import learned
from featureaudit.scanning.scan import Scan

REMEDY = "Correct those values at their source, or make them missing."


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    return learned(
        scan, settings, "bounds", share, "bound", "have values past a natural bound", REMEDY
    )
