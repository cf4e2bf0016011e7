"""A column is the numeric target in another form.

Finds: a copy, a rescaling, a logarithm, a rank or any other column that keeps the target's order
exactly. A few exceptions are allowed.

Why: the column is the answer on another scale.

Wrong when: both merely grow with time. With a time column that the target follows as closely,
only a formula counts.

Do: drop the column.
"""

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import support
from featureaudit.rules.formula_search import find_formula
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import rank_correlation

ROWS = 1_500  # Every pair of them is compared.
REASON = "It is the target in another form."


def run(scan: Scan, *, min_agreement: float = 0.9) -> Facts:
    sample = Labelled.of(scan, ROWS)
    if scan.classifies:
        sample.need_numeric_target()
    time = scan.time
    trending = time is not None and abs(rank_correlation(sample.values(time), sample.y)) > 0.98
    # In a file that is in the target's order, two steady trends agree on nearly every row.
    in_order = abs(rank_correlation(scan.positions[sample.rows] * 1.0, sample.y)) > 0.98
    measured = [
        c for c in scan.candidates if c.ordered and c.kind != "datetime" and c.distinct > 10
    ]
    correlations = {
        column: rank_correlation(sample.values(column), sample.y)
        for column in measured
        if column.share_explained >= 0.15
    }
    close = [column for column, rho in correlations.items() if abs(rho) >= 0.75]
    fitted = ((c, find_formula(sample.target, [c], sample.rows, min_agreement)) for c in close)
    formulas = {column: formula for column, formula in fitted if formula}
    counts = scan.table.count_each([formula.claim for formula in formulas.values()])
    for (column, formula), (holding, rows) in zip(formulas.items(), counts, strict=True):
        if holding >= (min_agreement - 0.02) * rows:
            close.remove(column)
            message = f"{formula.wording} {support(int(holding), int(rows))}."
            yield _finding(sample, column, message, float(holding / rows))
    for column in () if trending else close:
        needed = max(min_agreement, 0.99 * in_order)
        if fact := _by_order(sample, column, np.sign(correlations[column]), needed):
            yield fact
    closest = max(map(abs, correlations.values()), default=0)
    yield f"Strongest rank correlation with the target: {closest:.3f}."


def _by_order(sample: Labelled, column: Column, sign: float, min_agreement: float) -> Fact | None:
    values = sample.values(column)
    filled = ~np.isnan(values)
    x, y = sign * values[filled], sample.y[filled]
    wrong = out_of_order(x, y)
    # Tied rows cannot disagree, so they are no evidence.
    free = len(x) - max(np.unique(v, return_counts=True)[1].max() for v in (x, y))
    distinct = min(len(np.unique(x)), len(np.unique(y)))
    # Among few values, close agreement is also what a merely strong column gives.
    allowed = (1 - min_agreement) * min(distinct / 100, 1)
    if wrong.sum() > allowed * free or not sample.beyond_chance(free - 5 * wrong.sum()):
        return None
    holding, rows = int((~wrong).sum()), len(x)
    way = "rises" if sign > 0 else "falls"
    message = (
        f"{column.name} {way} in strict step with {sample.target.name}, as a rank or a transform "
        f"of it would, {support(holding, rows)}."
    )
    return _finding(
        sample, column, message, holding / rows, len(filled) < sample.target.bin_rows[:-1].sum()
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
    sample: Labelled, column: Column, message: str, size: float, sampled: bool = False
) -> Fact:
    target = sample.target
    chart = charts.against(
        column.name, sample.values(column), target.name, sample.y, [column, target]
    )
    return accuse([column], "high", message, REASON, size=size, chart=chart, sampled=sampled)
