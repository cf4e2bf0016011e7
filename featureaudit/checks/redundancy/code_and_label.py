"""A code and its label.

Finds: Two columns whose levels match one to one, such as a department's number and its name.

Why: They are one feature under two spellings, and encoding both doubles its weight.

Wrong when: The numbers put the labels in an order that matters, such as years of schooling. Then
keep the numbers, whichever column comes first.

Do: Keep one and drop the other.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.redundancy.copies import Copy, copies_of
from featureaudit.checks.redundancy.rules import OneToOne
from featureaudit.checks.redundancy.wording import report_copies
from featureaudit.scanning.evidence import Evidence

ORDER = 14


def run(evidence: Evidence) -> Outcome:
    copies = [copy for copy in copies_of(evidence) if copy.sort == "recoded"]
    return report_copies(evidence, copies, "low", "codes and their labels", _describe)


def _describe(copy: Copy) -> str:
    assert isinstance(copy.rule, OneToOne)
    keeper, spare, forth = copy.keeper, copy.spare, copy.rule.forth
    example = ""
    if not (keeper.hidden or spare.hidden):
        example = f" ({spare.show(forth.answers[0])} for {keeper.show(forth.keys[0])}, and so on)"
    return f"{spare.name} matches {keeper.name} one to one{example}"
