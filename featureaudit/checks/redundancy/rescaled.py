"""The same quantity in other units.

Finds: A column that is a straight-line function of another, up to rounding, with the formula.

Why: It adds nothing for any model, and hides the importance of the quantity.

Wrong when: The rate between the two is fixed in this table but will change, as a tax rate or an
exchange rate may.

Do: Keep the one that the finding names and drop the other.
"""

from dataclasses import replace

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.redundancy.copies import Copy, copies_of
from featureaudit.checks.redundancy.rules import Line, both_known
from featureaudit.checks.redundancy.wording import formula, report_copies
from featureaudit.scanning.evidence import Evidence

ORDER = 12


def run(evidence: Evidence) -> Outcome:
    copies = [copy for copy in copies_of(evidence) if copy.sort == "rescaled"]
    return report_copies(evidence, copies, "medium", "rescaled copies", _describe)


def _describe(copy: Copy) -> str:
    line = copy.rule
    assert isinstance(line, Line)
    slack = min(line.tolerance, (copy.spare.percentiles[75] - copy.spare.percentiles[25]) / 100)
    constant = line.intercept if abs(line.intercept) > max(slack, line.tolerance / 10) else 0.0
    x, y = both_known(copy.keeper, copy.spare, slice(1_000))
    exact = 2 * replace(line, tolerance=line.tolerance / 1e4)(x, y).sum() <= len(x)
    text = formula(copy.spare, [(line.slope, copy.keeper)], constant)
    return text if exact else f"{text}, up to rounding,"
