"""Near-duplicate columns.

Finds: Columns that are equal on at least the share `agreement` of the rows, with the count of
exceptions. The exceptions must also be few beside the rows that hold an uncommon value, so two
columns that are mostly zero don't count.

Why: One is usually a stale or corrected copy of the other, and the model gets the same fact twice.

Wrong when: The disagreement is the signal, such as a billing country that differs from the delivery
country. If those rows differ in the target, the advice is to review the column and not to drop it.

Do: Look at the exceptions, decide which column is right, and drop the other.
"""

from featureaudit.analyses.copies import MOST_EXCEPTIONS, copies_of
from featureaudit.facts.copies import report_copies
from featureaudit.facts.fact import Facts
from featureaudit.rules.copies import Same
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, agreement: float = 0.95) -> Facts:
    most = (1 - agreement) * scan.rows
    # The rows with an uncommon value are fewer than all, so they may hold twice the share.
    loose = agreement < 1 - MOST_EXCEPTIONS
    found = copies_of(scan, 2 * (1 - agreement)) if loose else copies_of(scan)
    copies = [c for c in found if isinstance(c.rule, Same) and 0 < c.exceptions <= most]
    return report_copies(
        scan, copies, "medium", "nearly equal columns",
        lambda copy: f"{copy.spare.name} equals {copy.keeper.name}",
    )  # fmt: skip
