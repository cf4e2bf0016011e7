"""The search for a formula that gives one column from others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from featureaudit.rules import sparse_fit
from featureaudit.rules.formula import LOOSEST, Formula
from featureaudit.rules.terms import (
    Term,
    log_terms,
    plain_terms,
    product_terms,
    term,
)
from featureaudit.scanning.column import Column

SEARCH_CELLS = 400_000


def find_formula(
    subject: Column, columns: Sequence[Column], rows: np.ndarray, min_agreement: float
) -> Formula | None:
    """A sum or a product of some of the columns that gives `subject` on most of the rows."""
    rows = _telling_rows(subject, rows)[: max(SEARCH_CELLS // (len(columns) + 1), 300)]
    for left, terms in _spaces(subject, columns):
        y = left.sample(rows)
        known = rows[np.isfinite(y)]
        if not terms or len(known) < max(20, len(rows) / 2):
            continue
        y = left.sample(known)
        spread = float(np.mean(np.abs(y - np.median(y))))
        spread = min(spread, 2 * float(np.median(np.abs(y - np.median(y)))) or spread)
        matrix = np.column_stack([found.sample(known) for found in terms])
        if not 0 < spread < 1e100 or np.nanmax(np.abs(matrix), initial=0) > 1e100:
            continue
        for chosen, fitting in sparse_fit.candidates(matrix, y):
            weights = sparse_fit.solve(
                matrix[fitting][:, chosen], y[fitting], np.ones(fitting.sum())
            )
            formula = Formula(left, tuple(terms[k] for k in chosen), weights, known, spread)
            if formula.holding < 0.4 * formula.verdicts[1].sum():
                continue
            formula = _rounded(completed(_pared(_refitted(formula)), terms, matrix))
            if _convincing(formula, min_agreement):
                return formula
    return None


def _telling_rows(subject: Column, rows: np.ndarray) -> np.ndarray:
    """Without a value that fills many rows, since "0 = 0 + 0" would fit anything sparse."""
    levels, counts = subject.real
    values = subject.values[rows]
    common = levels[counts.argmax()] if counts.max() > 0.3 * counts.sum() else np.nan
    return rows[~np.isnan(values) & ((values != common) | (len(levels) <= 10))]


def _spaces(subject: Column, columns: Sequence[Column]) -> Iterator[tuple[Term, list[Term]]]:
    plain, logs = plain_terms(columns), log_terms(columns)
    yield term(subject, "plain"), plain
    yield term(subject, "log"), logs
    yield term(subject, "plain"), logs
    if len(columns) == 1:
        yield term(subject, "log"), plain
    else:
        yield term(subject, "plain"), plain + product_terms(columns)


def _refitted(formula: Formula, terms: Sequence[Term] | None = None) -> Formula:
    """Fitted again on the rows where it holds, trusting each by how finely it was rounded."""
    terms = tuple(terms or formula.terms)
    holds = formula.verdicts[0]
    rows, errors = formula.rows[holds], formula.sides[2][holds].sum(axis=1)
    if len(rows) <= len(terms) + 1:
        return formula
    matrix = np.column_stack([found.sample(rows) for found in terms])
    trust = 1 / (errors + np.median(errors) + 1e-12 * formula.spread) ** 2
    weights = sparse_fit.solve(matrix, formula.left.sample(rows), trust)
    return replace(formula, terms=terms, coefficients=weights)


def _pared(formula: Formula) -> Formula:
    """Without the terms that it holds as well without."""
    for spare in reversed(formula.terms):
        if len(formula.terms) > 1:
            shorter = _refitted(formula, [found for found in formula.terms if found is not spare])
            if _agreement(shorter) >= _agreement(formula) - 0.01:
                formula = shorter
    return formula


def _agreement(formula: Formula) -> float:
    return formula.holding / max(int(formula.verdicts[1].sum()), 1)


def completed(formula: Formula, terms: list[Term], matrix: np.ndarray) -> Formula:
    """With any term that is mostly zero, and whose rows were taken for exceptions."""
    holds, workable = formula.verdicts
    broken = workable & ~holds
    rest = (formula.sides[0] - formula.sides[1])[broken]
    sparse = np.count_nonzero(matrix[holds], axis=0) <= 0.02 * holds.sum()
    for place in np.flatnonzero(sparse):
        values = matrix[broken, place]
        filled = np.isfinite(values) & (values != 0)
        if filled.sum() >= 3 and terms[place] not in formula.terms:
            weight = np.median(rest[filled] / values[filled])
            longer = replace(
                formula,
                terms=(*formula.terms, terms[place]),
                coefficients=np.insert(formula.coefficients, -1, weight),
            )
            if longer.holding >= formula.holding + max(3, filled.sum() / 2):
                return completed(longer, terms, matrix)
    return formula


def _rounded(formula: Formula) -> Formula:
    """With the simplest coefficients that hold as well."""
    slopes = formula.coefficients[:-1]
    holds = formula.verdicts[0]
    if not holds.any() or not slopes.all():
        return formula
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.floor(np.log10(np.abs(slopes)))
        simpler = [np.round(slopes), 1 / np.round(1 / slopes)]
        simpler += [np.round(slopes / scale, digits) * scale for digits in (1, 2, 3)]
    for tidy in (*simpler, slopes):
        if np.isfinite(tidy).all() and tidy.all():
            bare = replace(formula, coefficients=np.append(tidy, 0.0))
            offset = np.median((bare.sides[0] - bare.sides[1])[holds])
            for option in (bare, replace(formula, coefficients=np.append(tidy, offset))):
                if option.holding >= 0.995 * formula.holding:
                    return option
    return formula


def _convincing(formula: Formula, min_agreement: float) -> bool:
    holds, workable = formula.verdicts
    rows, several = int(workable.sum()), len(formula.terms) > 1
    if rows < max(15 + 3 * len(formula.terms), len(holds) / 5) or _imitates_a_curve(formula):
        return False
    left, right, errors = formula.sides
    exact = np.abs(left - right) <= 1e-9 * formula.spread
    if several and _tidy(formula) and exact.sum() >= min_agreement * rows:
        return True
    # Where the left side is coarse, a merely good fit lands within its rounding most of the time.
    if np.median(errors[workable, 0]) > LOOSEST * formula.spread:
        fitting = _tidy(formula) and formula.left.columns[0].distinct > 3
        return bool((fitting and holds.sum() >= 0.97 * rows) or exact.sum() >= 0.9 * rows)
    # Freely fitted weights can match by luck.
    return bool(holds.sum() >= max(min_agreement, 0.75 if _tidy(formula) else 0.9) * rows)


def _tidy(formula: Formula) -> bool:
    """Whether the weights, or the powers, are such as a person would choose."""
    slopes = np.abs(formula.coefficients[:-1])
    if formula.multiplies:
        return bool(np.isin(slopes, (0.5, 1, 2, 3)).all())
    is_mean = np.allclose(slopes, 1 / len(slopes))
    return bool(is_mean or np.allclose(slopes * 20, np.round(slopes * 20), atol=0))


def _imitates_a_curve(formula: Formula) -> bool:
    """A huge power, an odd one of a remainder, or many products can follow any smooth curve."""
    slopes = np.abs(formula.coefficients[:-1])
    forms = np.array([found.shape.form for found in formula.terms])
    return bool(
        not slopes.all()
        or (formula.multiplies and slopes.max() > 6)
        or (slopes[forms == "rest"] != 1).any()
        or ("product" in forms and len(slopes) > 3 and not _tidy(formula))
    )
