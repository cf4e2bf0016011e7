"""Identical columns.

Finds: Columns that hold the same value on every row, counted on the whole table. Matches that
chance could give, among many sparse columns or on few rows, are left out.

Why: A copy adds nothing, splits the original's importance between the two, and makes a linear
model's weights arbitrary.

Wrong when: The columns mean different things and only happen to agree so far, as a planned and an
actual date do until something runs late.

Do: Keep the one that the finding names and drop the rest.
"""

from featureaudit.analyses.copies import copies_of
from featureaudit.facts.copies import report_copies
from featureaudit.facts.fact import Facts
from featureaudit.rules.copies import Same
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    copies = [c for c in copies_of(scan) if isinstance(c.rule, Same) and not c.exceptions]
    return report_copies(
        scan, copies, "medium", "identical columns",
        lambda copy: f"{copy.spare.name} is identical to {copy.keeper.name}",
    )  # fmt: skip
