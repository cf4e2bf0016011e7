"""A formula ties the target to a few columns.

Finds: a numeric target that is a sum, difference, mean, product or ratio of columns, and a column
computed from the target and another column, such as a price per unit. Rounding, missing values
and a minority of exceptions are allowed, and parts that make up most of a total are medium.

Why: a model given these columns only redoes the arithmetic. Parts of a total are seldom known
before the total is.

Wrong when: some of the columns are known in advance, as a start time is. The rounding often shows
which column was computed, and then that one alone is accused; otherwise all are.

Do: drop the columns, or keep only those known at prediction time and leave out the rest.
"""

import numpy as np

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.config.settings import Severity
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse, accuse_by_rule, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import listed, percent
from featureaudit.rules.formula import Formula
from featureaudit.rules.formula_search import find_formula
from featureaudit.rules.near_sum import FEW_VALUES, near_sum
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = {"numeric", "boolean", "datetime"}
ROWS = 1_500
MOST_COLUMNS = 1_000


def run(scan: Scan, *, min_agreement: float = 0.6) -> Facts:
    sample = Labelled.of(scan, ROWS)
    sample.need_numeric_target()
    dates = [c for c in (*scan.candidates, scan.time) if c and c.kind == "datetime"]
    numbers = most_telling(sample.numbers, MOST_COLUMNS)
    columns = sorted({*numbers, *dates}, key=lambda c: (-c.share_explained, c.position))
    yield searched(columns)
    if formula := find_formula(sample.target, columns, sample.rows, min_agreement):
        fact = _exactly(sample, formula)
        # One column that equals the target on most rows may only be its value a step earlier.
        needed = min_agreement if len(formula.columns) > 1 else max(min_agreement, 0.9)
        if fact.columns and (fact.size or 0) >= needed - 0.02:
            yield fact
            return
    amounts = [column for column in columns if column.kind == "numeric"]
    if amounts and not scan.classifies:
        yield from _nearly(sample.in_file_order, amounts)


def _nearly(sample: Labelled, amounts: list[Column]) -> Facts:
    if not (found := near_sum(sample.matrix(amounts), sample.y)):
        return
    parts = sorted((amounts[place] for place in found.parts), key=lambda column: column.position)
    target, total = sample.target, " + ".join(column.name for column in parts)
    message = (
        f"{target.name} = {total} + a remainder, which takes one of {FEW_VALUES} values on "
        f"{percent(found.concentration)} of rows."
        if found.formulaic
        else f"{total} looks like a part of {target.name}: it hardly ever exceeds it, rises with "
        f"it, and makes up {percent(found.share)} of it on a typical row."
    )
    severity: Severity = "high" if found.formulaic else "medium"
    chart = charts.against("the parts", found.total, target.name, sample.y, [target, *parts])
    reason = "It is a part of the total that is the target."
    yield accuse(sample, parts, severity, message, reason, found.share, chart)


def _exactly(sample: Labelled, formula: Formula) -> Fact:
    accused = [column for column in formula.columns if column.role == "feature"]
    reason, details = "It is part of a formula that gives the target.", []
    if (derived := derived_column(formula)) in accused and len(formula.columns) > 1:
        partners = listed([column.name for column in formula.columns if column is not derived])
        accused, reason = [derived], f"It is computed from the target and {partners}."
        details.append(f"{derived.name} is the one that was computed, so {partners} can stay.")
    left, right, _ = formula.sides
    if formula.left.shape.form == "log":
        left, right = np.exp(left), np.exp(right)
    target, counts = sample.target, formula.count(sample.scan)
    chart = charts.against("the formula", right, target.name, left, [target, *formula.columns])
    return accuse_by_rule(
        sample, accused, "high", formula.wording, reason, counts, chart, details=tuple(details)
    )


def derived_column(formula: Formula) -> Column | None:
    """The column that was computed from the others and the left side, where the data shows it."""
    dates = [column for column in formula.columns if column.kind == "datetime"]
    if len(dates) == len(formula.columns):
        return max(dates, key=lambda column: column.percentiles[50])
    left, right, errors = formula.sides
    holds = formula.verdicts[0]
    misfit, errors = np.abs(left - right)[holds], errors[holds]
    # A computed value is off by its own rounding at most, since its inputs are in the file.
    explains = (misfit[:, None] <= 1.05 * errors + 1e-9 * formula.spread).mean(axis=0) >= 0.95
    # Rounding errors spread over their whole range; a far smaller misfit has another source.
    rounded = explains & (np.mean(misfit[:, None] / np.maximum(errors, 1e-300), axis=0) >= 0.25)
    if formula.left.unit == 0 or rounded[0]:
        return None
    fitting = sorted(np.flatnonzero(rounded).tolist(), key=lambda k: errors[:, k].mean())
    if fitting and formula.multiplies:  # A sum is exact, so its rounding shows nothing.
        suspects = [formula.terms[fitting[0] - 1]]
    else:
        # A round target that a ragged column gives back exactly came before that column.
        suspects = [t for t in formula.terms if explains[0] and t.unit < 1e-3 * formula.left.unit]
    found = {column for suspect in suspects for column in suspect.columns}
    return found.pop() if len(found) == 1 else None
