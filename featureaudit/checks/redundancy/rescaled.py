"""The same quantity in other units.

Finds: A column that is a straight-line function of another, up to rounding, with the formula.

Why: It adds nothing for any model, and hides the importance of the quantity.

Wrong when: The rate between the two is fixed in this table but will change, as a tax rate or an
exchange rate may.

Do: Keep the one that the finding names and drop the other.
"""

from featureaudit.analyses.copies import Copy, copies_of
from featureaudit.facts.copies import report_copies
from featureaudit.facts.fact import Facts
from featureaudit.rules.copies import Linear
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    copies = [copy for copy in copies_of(scan) if isinstance(copy.rule, Linear)]
    return report_copies(scan, copies, "medium", "rescaled copies", _describe)


def _describe(copy: Copy) -> str:
    text = copy.rule.wording(copy.keeper, copy.spare)
    return text if copy.rule.exact else f"{text}, up to rounding,"
