"""A column is the numeric target in another form.

Finds: a copy, a rescaling, a logarithm, a rank or any other column that keeps the target's order
exactly. A few exceptions are allowed.

Why: the column is the answer on another scale.

Wrong when: both merely grow with time. With a time column that the target follows as closely,
only a formula counts.

Do: drop the column.
"""

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.formula_search import find_formula
from featureaudit.checks.leakage.inquiry import Inquiry, accuse, support
from featureaudit.checks.leakage.strength import rank_correlation
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 12
ROWS = 1_500  # Every pair of them is compared.
REASON = "It is the target in another form."


def run(evidence: Evidence, *, min_agreement: float = 0.9) -> Outcome:
    inquiry = Inquiry.of(evidence, ROWS)
    if evidence.classifies:
        inquiry.need_numeric_target()
    time = evidence.time
    trending = time is not None and abs(rank_correlation(inquiry.values(time), inquiry.y)) > 0.98
    # In a file that is in the target's order, two steady trends agree on nearly every row.
    in_order = abs(rank_correlation(evidence.positions[inquiry.rows] * 1.0, inquiry.y)) > 0.98
    closest = 0.0
    for column in inquiry.suspects:
        measured = column.ordered and column.kind != "datetime" and column.distinct > 10
        if not measured or column.share_explained < 0.15:
            continue
        correlation = rank_correlation(inquiry.values(column), inquiry.y)
        closest = max(closest, abs(correlation))
        if abs(correlation) < 0.75:
            continue
        finding = _by_formula(inquiry, column, min_agreement)
        if not finding and not trending:
            needed = max(min_agreement, 0.99 * in_order)
            finding = _by_order(inquiry, column, np.sign(correlation), needed)
        if finding:
            yield finding
    yield f"Strongest rank correlation with the target: {closest:.3f}."


def _by_formula(inquiry: Inquiry, column: Column, min_agreement: float) -> Finding | None:
    formula = find_formula(inquiry.target, [column], inquiry.rows, min_agreement)
    if formula is None:
        return None
    holding, rows = formula.count(inquiry.evidence)
    if holding < (min_agreement - 0.02) * rows:
        return None
    return _finding(inquiry, column, f"{formula.wording} {support(holding, rows)}.", holding / rows)


def _by_order(
    inquiry: Inquiry, column: Column, sign: float, min_agreement: float
) -> Finding | None:
    values = inquiry.values(column)
    filled = ~np.isnan(values)
    x, y = sign * values[filled], inquiry.y[filled]
    wrong = out_of_order(x, y)
    # Tied rows cannot disagree, so they are no evidence.
    free = len(x) - max(np.unique(v, return_counts=True)[1].max() for v in (x, y))
    distinct = min(len(np.unique(x)), len(np.unique(y)))
    # Among few values, close agreement is also what a merely strong column gives.
    allowed = (1 - min_agreement) * min(distinct / 100, 1)
    if wrong.sum() > allowed * free or not inquiry.beyond_chance(free - 5 * wrong.sum()):
        return None
    holding, rows = int((~wrong).sum()), len(x)
    way = "rises" if sign > 0 else "falls"
    message = (
        f"{column.name} {way} in strict step with {inquiry.target.name}, as a rank or a transform "
        f"of it would, {support(holding, rows)}."
    )
    return _finding(
        inquiry, column, message, holding / rows, len(filled) < inquiry.target.bin_rows[:-1].sum()
    )


def out_of_order(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Rows without which `x` would never fall as `y` rises: of each clash, the worse offender."""
    clash = (x[:, None] < x) & (y[:, None] > y)
    clash |= clash.T
    clashes = clash.sum(axis=1)
    offenders = clashes > max(len(x) / 50, 4 * np.median(clashes))
    clashes = (clash & ~offenders).sum(axis=1)
    return offenders | (clash & ~offenders & (clashes[:, None] >= clashes)).any(axis=1)


def _finding(
    inquiry: Inquiry, column: Column, message: str, size: float, sampled: bool = False
) -> Finding:
    target = inquiry.target
    hidden = column.hidden or target.hidden
    chart = charts.against(column.name, inquiry.values(column), target.name, inquiry.y, hidden)
    return accuse([column], "high", message, REASON, size=size, chart=chart, sampled=sampled)
