"""A code and its label.

Finds: Two columns whose levels match one to one, such as a department's number and its name.

Why: They are one feature under two spellings, and encoding both doubles its weight.

Wrong when: The numbers put the labels in an order that matters, such as years of schooling. Then
keep the numbers, whichever column comes first.

Do: Keep one and drop the other.
"""

from featureaudit.analyses.copies import Copy, copies_of
from featureaudit.facts.copies import report_copies
from featureaudit.facts.fact import Facts
from featureaudit.rules.copies import OneToOne
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    copies = [copy for copy in copies_of(scan) if isinstance(copy.rule, OneToOne)]
    return report_copies(scan, copies, "low", "codes and their labels", _describe)


def _describe(copy: Copy) -> str:
    keeper, spare, forth = copy.keeper, copy.spare, copy.rule.forth
    pair = [*spare.show.examples(forth.answers[:1]), *keeper.show.examples(forth.keys[:1])]
    example = f" ({' for '.join(pair)}, and so on)" * (len(pair) == 2)
    return f"{spare.name} matches {keeper.name} one to one{example}"
