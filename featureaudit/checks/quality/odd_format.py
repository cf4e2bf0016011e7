"""Labels in an odd format.

Finds: The few labels that lack the pattern of digits, letters and signs that the others share. In
the message, 9 stands for a digit, A and a for letters, and x for either; where lengths vary, for a
run of them. It is medium from the share `share` of the rows, unless the exceptions could well be
natural.

Why: They were mistyped or come from another system, so they match nothing in a join and count as
levels of their own.

Wrong when: The column has a second, rare format, as for foreign postcodes.

Do: Rewrite them in the usual format.
"""

from featureaudit.config.settings import Settings
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import learned
from featureaudit.scanning.scan import Scan

REMEDY = "Rewrite those labels in the usual format."


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    return learned(
        scan, settings, "formats", share, "format", "have labels in an odd format", REMEDY
    )
