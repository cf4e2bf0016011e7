"""Other columns rebuild a leak.

Finds: a formula that gives a leaking column back from columns that are still in the table, such as
a balance from the amount lent and the amount repaid.

Why: dropping a leak is no cure while a model can work it out again.

Wrong when: the wrong one of the formula's columns is blamed. The one that tells most about the
target is accused; if none tells much alone, all are, as medium.

Do: drop the column, and check when the others in the formula are recorded.
"""

from collections.abc import Sequence

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.config.settings import Severity
from featureaudit.errors import NotRun
from featureaudit.facts.accusations import accuse_by_rule
from featureaudit.facts.fact import Facts
from featureaudit.phrasing import listed
from featureaudit.rules.formula_search import find_formula
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import rank_correlation

JOINT = {"numeric", "boolean"}
ROWS = 1_500
MOST_COLUMNS = 300
MOST_SEARCHES = 8


def run(scan: Scan, proven: Sequence[Sequence[Column]], *, min_agreement: float = 0.9) -> Facts:
    sample = Labelled.of(scan, ROWS)
    # What rebuilds a copy of the target rebuilds the target, and the formula check finds that.
    leaks = [
        column
        for column in dict.fromkeys(rule[0] for rule in proven if len(rule) == 1)
        if column.kind == "numeric"
        and column.distinct > 10
        and (scan.classifies or abs(rank_correlation(sample.values(column), sample.y)) < 0.9)
    ]
    if not leaks:
        raise NotRun("No numeric leak was found.")
    columns = most_telling(sample.numbers, MOST_COLUMNS)
    for leak in leaks[:MOST_SEARCHES]:
        formula = find_formula(leak, columns, sample.rows, min_agreement) if columns else None
        if formula is None:
            continue
        holding, rows = counts = formula.count(scan)
        if holding < min_agreement * rows:
            continue
        suspects = most_telling(formula.columns)
        # Where none tells much alone, the data cannot say which came after the outcome.
        plain = suspects[0].share_explained >= leak.share_explained / 5
        accused = suspects[:1] if plain else suspects
        names = listed([column.name for column in scan.columns if column in accused])
        rule = f"{names} can be used to rebuild {leak.name}, which is a leak: {formula.wording}"
        severity: Severity = "high" if plain else "medium"
        reason = f"With other columns, it rebuilds the leak {leak.name}."
        yield accuse_by_rule(sample, accused, severity, rule, reason, counts)
        columns = [column for column in columns if column not in accused]
    yield f"Leaks traced: {len(leaks[:MOST_SEARCHES])}."
