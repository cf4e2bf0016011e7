"""Two columns out of order.

Finds: The few rows on which a date is before one that it otherwise follows, or a number is below
one that it otherwise never falls short of. With dates, it is medium from the share `share` of the
rows, unless the exceptions could well be natural.

Why: An end before its start, or a maximum below its minimum, makes every duration and range that is
worked out from them wrong.

Wrong when: The order is only usual, as with a delivery that is seldom late.

Do: Check whether the two values were swapped, or one was mistyped.
"""

from featureaudit.config.settings import Settings
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import learned
from featureaudit.scanning.scan import Scan

REMEDY = "Check whether the two were swapped on those rows, or one was mistyped."


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    return learned(
        scan, settings, "orders", share, "order", "are out of order on some rows", REMEDY
    )
