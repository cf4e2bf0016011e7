"""A formula ties the target to a few columns.

Finds: a numeric target that is a sum, difference, mean, product or ratio of columns, and a column
computed from the target and another column, such as a price per unit. Rounding, missing values
and a minority of exceptions are allowed, and so is a sum that lacks a small part.

Why: a model given these columns only redoes the arithmetic. Parts of a total are seldom known
before the total is.

Wrong when: some of the columns are known in advance, as a start time is. The rounding often shows
which column was computed, and then that one alone is accused; otherwise all are.

Do: drop the columns, or keep only those known at prediction time and leave out the rest.
"""

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.formula_search import find_formula
from featureaudit.checks.leakage.formulas import Formula
from featureaudit.checks.leakage.inquiry import (
    Inquiry,
    accuse,
    searched,
    support,
)
from featureaudit.checks.leakage.near_sums import near_sum
from featureaudit.phrasing import listed
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 30
ROWS = 1_500
MOST_COLUMNS = 1_000
MOST_FORMULAS = 8


def run(evidence: Evidence, *, min_agreement: float = 0.6) -> Outcome:
    inquiry = Inquiry.of(evidence, ROWS)
    inquiry.need_numeric_target()
    dates = [c for c in (*inquiry.suspects, evidence.time) if c and c.kind == "datetime"]
    numbers = sorted(inquiry.numbers, key=lambda c: c.share_explained, reverse=True)[:MOST_COLUMNS]
    columns = sorted({*numbers, *dates}, key=lambda c: (-c.share_explained, c.position))
    yield searched(columns)
    for _ in range(MOST_FORMULAS):
        formula = find_formula(inquiry.target, columns, inquiry.rows, min_agreement)
        if formula is None:
            break
        finding = _finding(inquiry, formula)
        # One column that equals the target on most rows may only be its value a step earlier.
        needed = min_agreement if len(formula.columns) > 1 else max(min_agreement, 0.9)
        if not finding.columns or (finding.size or 0) < needed - 0.02:
            break
        yield finding
        columns = [column for column in columns if column.name not in finding.columns]
    if partial := near_sum(inquiry, [column for column in columns if column.kind == "numeric"]):
        yield partial


def _finding(inquiry: Inquiry, formula: Formula) -> Finding:
    holding, rows = formula.count(inquiry.evidence)
    message = f"{formula.wording} {support(holding, rows)}."
    accused = [column for column in formula.columns if column.role == "feature"]
    reason, details = "It is part of a formula that gives the target.", []
    if (derived := derived_column(formula)) in accused and len(formula.columns) > 1:
        partners = listed([column.name for column in formula.columns if column is not derived])
        accused, reason = [derived], f"It is computed from the target and {partners}."
        details.append(f"{derived.name} is the one that was computed, so {partners} can stay.")
    left, right, _ = formula.sides
    if formula.left.shape.form == "log":
        left, right = np.exp(left), np.exp(right)
    hidden = any(column.hidden for column in (inquiry.target, *formula.columns))
    return accuse(
        sorted(accused, key=lambda column: column.position),
        "high",
        message,
        reason,
        details=tuple(details),
        size=holding / rows,
        chart=charts.against("the formula", right, inquiry.target.name, left, hidden),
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
