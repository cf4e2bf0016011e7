"""A column is the numeric target in another form.

Finds: a copy, a rescaling, a logarithm, a rank or any other column that keeps the target's order
exactly. A few exceptions are allowed.

Why: the column is the answer on another scale.

Wrong when: both merely grow with time. With a time column that the target follows as closely,
only a formula counts.

Do: drop the column.
"""

from collections.abc import Iterable

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse_by_rule
from featureaudit.facts.fact import Fact, Facts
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
    in_order = abs(rank_correlation(sample.positions, sample.y)) > 0.98
    correlations = {
        c: rank_correlation(sample.values(c), sample.y)
        for c in scan.candidates
        if c.ordered and c.kind != "datetime" and c.distinct > 10 and c.share_explained >= 0.15
    }
    close = [column for column, rho in correlations.items() if abs(rho) >= 0.75]
    formulas = {
        c: f for c in close if (f := find_formula(sample.target, [c], sample.rows, min_agreement))
    }
    for column, counts in sample.counted({c: f.claim for c, f in formulas.items()}).items():
        if counts[0] >= (min_agreement - 0.02) * counts[1]:
            close.remove(column)
            yield _finding(sample, column, formulas[column].wording, counts)
    needed = max(min_agreement, 0.99 * in_order)
    for column in () if trending else close:
        yield from _by_order(sample, column, np.sign(correlations[column]), needed)
    closest = max(map(abs, correlations.values()), default=0)
    yield f"Strongest rank correlation with the target: {closest:.3f}."


def _by_order(sample: Labelled, column: Column, sign: float, min_agreement: float) -> Facts:
    values = sample.values(column)
    filled = ~np.isnan(values)
    x, y = sign * values[filled], sample.y[filled]
    wrong = out_of_order(x, y)
    # Tied rows cannot disagree, so they are no evidence.
    free = len(x) - max(np.unique(v, return_counts=True)[1].max() for v in (x, y))
    distinct = min(len(np.unique(x)), len(np.unique(y)))
    # Among few values, close agreement is also what a merely strong column gives.
    allowed = (1 - min_agreement) * min(distinct / 100, 1)
    if wrong.sum() <= allowed * free and sample.beyond_chance(free - 5 * wrong.sum()):
        rule = (
            f"{column.name} {'rises' if sign > 0 else 'falls'} in strict step with "
            f"{sample.target.name}, as a rank or a transform of it would,"
        )
        yield _finding(sample, column, rule, [(~wrong).sum(), len(x)], sample.sampled)


def out_of_order(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Rows without which `x` would never fall as `y` rises: of each clash, the worse offender."""
    clash = (x[:, None] < x) & (y[:, None] > y)
    clash |= clash.T
    clashes = clash.sum(axis=1)
    offenders = clashes > max(len(x) / 50, 4 * np.median(clashes))
    clashes = (clash & ~offenders).sum(axis=1)
    return offenders | (clash & ~offenders & (clashes[:, None] >= clashes)).any(axis=1)


def _finding(
    sample: Labelled, column: Column, rule: str, counts: Iterable[int], sampled: bool = False
) -> Fact:
    target, x = sample.target, sample.values(column)
    chart = charts.against(column.name, x, target.name, sample.y, [column, target])
    return accuse_by_rule(sample, [column], "high", rule, REASON, counts, chart, sampled=sampled)
