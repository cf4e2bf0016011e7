"""Near-duplicate columns.

Finds: Columns that are equal on at least the share `agreement` of the rows, with the count of
exceptions. The exceptions must also be few beside the rows that hold an uncommon value, so two
columns that are mostly zero don't count.

Why: One is usually a stale or corrected copy of the other, and the model gets the same fact twice.

Wrong when: The disagreement is the signal, such as a billing country that differs from the delivery
country. If those rows differ in the target, the advice is to review the column and not to drop it.

Do: Look at the exceptions, decide which column is right, and drop the other.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.redundancy.copies import copies_of
from featureaudit.checks.redundancy.wording import report_copies
from featureaudit.scanning.evidence import Evidence

ORDER = 11


def run(evidence: Evidence, *, agreement: float = 0.95) -> Outcome:
    most = (1 - agreement) * evidence.rows
    copies = [c for c in copies_of(evidence) if c.sort == "same" and 0 < c.exceptions <= most]
    return report_copies(
        evidence, copies, "medium", "nearly equal columns",
        lambda copy: f"{copy.spare.name} equals {copy.keeper.name}",
    )  # fmt: skip
