"""A total that doesn't add up.

Finds: The few rows on which a column is not the sum, the difference or the product of others, as it
is on the rest, by more than rounding. It is medium from the share `share` of the rows, unless the
exceptions could well be natural.

Why: One of the numbers was changed or mistyped after the total was worked out.

Wrong when: The table lacks a term that is nearly always zero, such as a rare discount.

Do: Find which of the numbers is wrong, and work the total out again.
"""

from featureaudit.config.settings import Settings
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import learned
from featureaudit.scanning.scan import Scan

REMEDY = "Find which number is wrong on those rows, and work the total out again."


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    return learned(
        scan, settings, "formulas", share, "formula", "break a formula on some rows", REMEDY
    )
