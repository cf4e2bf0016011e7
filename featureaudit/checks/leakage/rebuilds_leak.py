"""Other columns rebuild a leak.

Finds: a formula that gives a leaking column back from columns that are still in the table, such as
a balance from the amount lent and the amount repaid.

Why: dropping a leak is no cure while a model can work it out again.

Wrong when: the wrong one of the formula's columns is blamed. The one that tells most about the
target is accused.

Do: drop the column, and check when the others in the formula are recorded.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.formula_search import find_formula
from featureaudit.checks.leakage.inquiry import Inquiry, accuse, support
from featureaudit.errors import NotRun
from featureaudit.scanning.evidence import Evidence

ORDER = 22
ROWS = 1_500
MOST_COLUMNS = 300
MOST_SEARCHES = 8


def run(evidence: Evidence, *, min_agreement: float = 0.9) -> Outcome:
    inquiry = Inquiry.of(evidence, ROWS)
    # What rebuilds a copy of the target rebuilds the target, and the formula check finds that.
    alone = [
        evidence.by_name[finding.columns[0]]
        for finding in evidence.findings
        if len(finding.columns) == 1
        and finding.severity == "high"
        and not finding.accepted
        and finding.check != "leakage/transformed-target"
    ]
    leaks = [column for column in alone if column.kind == "numeric" and column.distinct > 10]
    if not leaks:
        raise NotRun("No numeric leak was found.")
    columns = sorted(inquiry.numbers, key=lambda c: c.share_explained, reverse=True)[:MOST_COLUMNS]
    searches = 0
    while leaks and columns and searches < MOST_SEARCHES:
        leak, searches = leaks.pop(0), searches + 1
        formula = find_formula(leak, columns, inquiry.rows, min_agreement)
        if formula is None:
            continue
        culprit = max(formula.columns, key=lambda c: c.share_explained)
        holding, rows = formula.count(evidence)
        if holding < min_agreement * rows or culprit.share_explained < leak.share_explained / 5:
            continue
        yield accuse(
            [culprit],
            "high",
            f"{culprit.name} gives the leak {leak.name} back: "
            f"{formula.wording} {support(holding, rows)}.",
            f"With other columns, it rebuilds the leak {leak.name}.",
            size=holding / rows,
            chart=charts.by_bins(inquiry, culprit),
        )
        columns.remove(culprit)
        if culprit.distinct > 10 and culprit.share_explained >= leak.share_explained / 2:
            leaks.append(culprit)
    yield f"Leaks traced: {searches}."
