"""Monotone transforms.

Finds: A column that always rises, or always falls, as another rises: its logarithm, square or rank.

Why: Trees can't tell the two apart, and other models seldom need both.

Wrong when: The transform was added on purpose for a linear model, as age squared often is; or both
are running totals of different things.

Do: Keep the form that suits your model. If both are meant to stay, accept the finding.
"""

from featureaudit.analyses.copies import Copy, copies_of
from featureaudit.facts.copies import report_copies
from featureaudit.facts.fact import Facts
from featureaudit.rules.copies import Interpolation
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    copies = [copy for copy in copies_of(scan) if isinstance(copy.rule, Interpolation)]
    return report_copies(scan, copies, "low", "monotone transforms", _describe)


def _describe(copy: Copy) -> str:
    way = "a rising" if copy.rule.answers[-1] > copy.rule.answers[0] else "a falling"
    return f"{copy.spare.name} is {way} function of {copy.keeper.name}"
