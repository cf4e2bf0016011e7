"""A column that is the sum, the difference or the product of others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from featureaudit.analyses.row_rules.candidate import (
    FEWEST_ROWS,
    MOST_BROKEN,
    Candidate,
    quantities,
)
from featureaudit.rules.conditions import identifier
from featureaudit.rules.formula import Formula
from featureaudit.rules.formula_search import completed, find_formula, is_tidy
from featureaudit.rules.terms import Term, term
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

SCREENED_ROWS = 400
FITTED_ROWS = 1_000
BLOCK = 60  # A wider table is searched in overlapping blocks of neighbouring columns.
MOST_TRIES = 8
MOST_TERMS = 12
TIGHT = 0.02  # The typical misfit, in standard deviations, below which the fitter is called.
AGREEMENT = 1 - 2 * MOST_BROKEN
KEPT = 0.92  # Of the rows, in each round of trimming.


def candidates(scan: Scan) -> Iterator[Candidate]:
    numbers, rows = quantities(scan.columns), np.arange(scan.uniform(FITTED_ROWS).stop)
    blocks = (numbers[at : at + BLOCK] for at in range(0, max(len(numbers) - 20, 1), BLOCK - 20))
    suspects = [found for block in blocks for found in _suspects(block, rows)]
    explained: set[Column] = set()
    tried: set[frozenset[Column]] = set()
    for _, subject, terms in sorted(suspects, key=lambda found: (len(found[2]), found[0])):
        members = frozenset([subject, *terms])
        if members in tried or members <= explained or len(tried) == MOST_TRIES:
            continue
        tried.add(members)
        formula = _solved(find_formula(subject, terms, rows, AGREEMENT), rows)
        if formula and (found := _candidate(scan, _with_rare_terms(scan, formula, numbers))):
            explained.update(found.columns)
            yield found


def _suspects(
    columns: Sequence[Column], rows: np.ndarray
) -> Iterator[tuple[float, Column, list[Column]]]:
    """The columns that the others, or their logarithms, give on most rows; with those others.

    One inverse of the correlation matrix regresses each column on all the rest.
    """
    plain = np.array([column.values[rows] for column in columns]).reshape(-1, len(rows)).T
    for matrix in (plain, np.log(np.abs(plain))):
        usable = np.isfinite(matrix)
        order = np.argsort(-usable.sum(axis=0), kind="stable")
        complete = np.logical_and.accumulate(usable[:, order], axis=1)
        enough = complete.sum(axis=0) >= FEWEST_ROWS + 3 * np.arange(len(order))
        if enough.sum() < 3:
            continue
        places = order[enough]
        values = matrix[complete[:, len(places) - 1]][:SCREENED_ROWS, places]
        for _ in range(3):  # The rows that break a formula have the greatest leverage.
            z = values - values.mean(axis=0)
            spreads = np.linalg.norm(z, axis=0)
            z = np.nan_to_num(z / spreads, posinf=0, neginf=0)
            inverse = np.linalg.inv(z.T @ z + 1e-9 * np.eye(len(places)))
            scaled = z @ inverse
            values = values[np.argsort((scaled * z).sum(axis=1))[: int(KEPT * len(z))]]
        misfits = np.median(np.abs(scaled), axis=0) / inverse.diagonal() * len(z) ** 0.5
        for own in np.flatnonzero((misfits < TIGHT) & z.any(axis=0)):
            weights = np.abs(inverse[own] / inverse[own, own])
            weights[own] = 0
            needed = np.argsort(-weights)[: min(np.sum(weights > 3 * misfits[own] + 1e-4), 20)]
            # Like a sum's or a product's, most weights are 1; unless several formulas overlap.
            slopes = weights[needed] * spreads[own] / spreads[needed]
            plausible = misfits[own] < TIGHT / 20 or np.sum(np.abs(slopes - 1) < 0.03) > 1
            if len(needed) > 1 and plausible:
                yield misfits[own], columns[places[own]], [columns[at] for at in places[needed]]


def _solved(formula: Formula | None, rows: np.ndarray) -> Formula | None:
    """For the column that was probably worked out: the total or the product, or else the last."""
    if not formula or len(formula.terms) < 2:
        return None
    columns = [formula.left.columns[0], *formula.columns]
    signs = np.append(-1, np.sign(formula.coefficients[:-1]))
    alone = [c for c, sign in zip(columns, signs, strict=False) if np.sum(signs == sign) == 1]
    last = max(columns, key=lambda column: column.position)
    subject = alone[0] if alone and len(columns) == len(signs) else last
    if subject is not columns[0]:
        others = [column for column in columns if column is not subject]
        formula = find_formula(subject, others, rows, AGREEMENT) or formula
    return formula if 2 <= len(formula.terms) <= MOST_TERMS and is_tidy(formula) else None


def _with_rare_terms(scan: Scan, formula: Formula, numbers: Sequence[Column]) -> Formula:
    """A fee that is nearly always zero escapes the screen, and its rows are no exceptions."""
    own = (*formula.left.columns, *formula.columns)
    rare = [
        term(c, "plain")
        for c in numbers[: 5 * BLOCK]
        if c not in own and c.real[1][c.real[0] == 0].sum() > 0.8 * c.real[1].sum()
    ]
    if formula.multiplies or not rare:
        return formula
    rows = np.arange(scan.drawn)
    longer = completed(formula.on(rows), rare, np.column_stack([t.sample(rows) for t in rare]))
    return replace(longer, coefficients=longer.coefficients.round(6))


def _candidate(scan: Scan, formula: Formula) -> Candidate | None:
    subject, right = formula.left.columns[0], _right_side(formula)
    if right is None:
        return None
    columns = (subject, *formula.columns)
    left, given, errors = formula.on(np.arange(scan.drawn)).sides
    # The fitter also accepts a formula that is merely close.
    rounding = 1.05 * errors.sum(axis=1) + 1e-6 * formula.spread
    if np.sum(np.abs(left - given) > rounding) > 3 * MOST_BROKEN * np.isfinite(left - given).sum():
        return None
    if formula.multiplies:
        left, given = np.exp(left), np.exp(given)
    misfits, sizes = np.abs(left - given), np.abs(left)
    known = np.isfinite(misfits) & (sizes > 0)
    if known.sum() < FEWEST_ROWS:
        return None
    misfits, sizes = misfits[known], sizes[known]
    # Rounding is allowed for by how well the other rows fit, and by half the total's last digit.
    slack = _round_up(3 * np.quantile(misfits, 0.9) + formula.left.unit / 2.1)
    share = _round_up(max(3 * np.quantile(np.maximum(misfits - slack / 6, 0) / sizes, 0.9), 1e-9))
    share = max(share, 1e-6) if formula.left.unit < 0.01 else share
    excess = misfits / (slack + share * sizes)
    excess = excess[excess > 1]
    if len(excess) > max(MOST_BROKEN * len(misfits), 1):
        return None
    if len(excess) and np.median(excess) < 1.9:  # The far end of the rounding errors.
        return None
    name = identifier(subject.name)
    return Candidate(
        columns,
        formula.wording.replace(f"{subject.name} = ", f"{subject.name} is not ", 1),
        telling=True,
        sql=f"ABS({name} - ({right})) <= {slack:g} + {share:g} * ABS({name})",
        worth_counting=bool(len(excess)) or not scan.complete,
    )


def _round_up(value: float) -> float:
    """To one digit."""
    step = 10 ** np.floor(np.log10(value)) if value else 1.0
    return float(np.ceil(value / step) * step)


def _right_side(formula: Formula) -> str | None:
    """In SQL, if it is a plain sum or a plain product of numbers that keep their sign."""
    *weights, constant = formula.coefficients.tolist()
    pairs = list(zip(weights, map(_term, formula.terms), strict=True))
    forms = {part.shape.form for part in formula.terms}
    if formula.multiplies:
        signed = any(c.percentiles[5] < 0 for c in (*formula.left.columns, *formula.columns))
        if signed or any(power % 1 for power in weights):
            return None
        # A division by zero says nothing of the row.
        factors = [
            f"* {part}" if power == 1 else f"* POWER(NULLIF({part}, 0) * 1.0, {power:.1f})"
            for power, part in pairs
        ]
        return " ".join([f"{np.exp(constant):.9e}" if constant else "1.0", *factors])
    if formula.left.shape.form != "plain" or not forms <= {"plain", "product"}:
        return None
    addends = [{1: "+ ", -1: "- "}.get(w, f"{w:+.12g} * ") + part for w, part in pairs]
    return " ".join(addends + [f"{constant:+.12g}"] * bool(constant)).removeprefix("+ ")


def _term(part: Term) -> str:
    name = " * ".join(identifier(column.name) for column in part.columns)
    return f"({part.shape.whole:g} - {name})" if part.shape.form == "rest" else name
