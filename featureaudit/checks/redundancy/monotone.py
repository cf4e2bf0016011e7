"""Monotone transforms.

Finds: A column that always rises, or always falls, as another rises: its logarithm, square or rank.

Why: Trees can't tell the two apart, and other models seldom need both.

Wrong when: The transform was added on purpose for a linear model, as age squared often is; or both
are running totals of different things.

Do: Keep the form that suits your model. If both are meant to stay, accept the finding.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.redundancy.copies import Copy, copies_of
from featureaudit.checks.redundancy.rules import Curve
from featureaudit.checks.redundancy.wording import report_copies
from featureaudit.scanning.evidence import Evidence

ORDER = 13


def run(evidence: Evidence) -> Outcome:
    copies = [copy for copy in copies_of(evidence) if copy.sort == "monotone"]
    return report_copies(evidence, copies, "low", "monotone transforms", _describe)


def _describe(copy: Copy) -> str:
    assert isinstance(copy.rule, Curve)
    way = "a rising" if copy.rule.answers[-1] > copy.rule.answers[0] else "a falling"
    return f"{copy.spare.name} is {way} function of {copy.keeper.name}"
