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
from featureaudit.rules import sparse_fit
from featureaudit.rules.conditions import identifier
from featureaudit.rules.formula import Formula
from featureaudit.rules.formula_search import completed
from featureaudit.rules.terms import Term, log_terms, term
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

DRAWN_ROWS = 2_000
FITTED_ROWS = 400
BLOCK, OVERLAP = 60, 20  # A wider table is searched in blocks of neighbouring columns.
MOST_TRIES = 10
MOST_TERMS = 12
TIGHT = 0.03  # The misfit, in standard deviations, below which a column is fitted.
KEPT = 0.92  # Of the rows, in each round of trimming.
GROSS = 10  # Times what rounding may explain.
NEGLIGIBLE = 0.05  # A weight.


def candidates(scan: Scan) -> Iterator[Candidate]:
    numbers, rows = quantities(scan.columns), np.arange(scan.uniform(DRAWN_ROWS).stop)
    explained: set[Column] = set()
    for at in range(0, max(len(numbers) - OVERLAP, 1), BLOCK - OVERLAP):
        block = numbers[at : at + BLOCK]
        logs = [t for t in log_terms(block) if t.shape.form == "log" or t.shape.whole == 1]
        for terms in ([term(column, "plain") for column in block], logs):
            for formula in _formulas(*_clean(terms, rows), rows):
                if explained.issuperset([*formula.left.columns, *formula.columns]):
                    continue
                if found := _candidate(scan, _with_rare_terms(scan, formula, numbers)):
                    explained.update(found.columns)
                    yield found


def _clean(terms: list[Term], rows: np.ndarray) -> tuple[list[Term], np.ndarray]:
    """The terms that enough rows have, on complete rows less those that might break a formula."""
    matrix = np.array([found.sample(rows) for found in terms]).reshape(-1, len(rows)).T
    usable = np.isfinite(matrix)
    order = np.argsort(-usable.sum(axis=0), kind="stable")
    complete = np.logical_and.accumulate(usable[:, order], axis=1)
    places = np.sort(order[complete.sum(axis=0) >= FEWEST_ROWS + 3 * np.arange(len(order))])
    if len(places) < 2:
        return [], matrix
    values = matrix[complete[:, len(places) - 1]][:FITTED_ROWS, places]
    for _ in range(3):  # A row that alone leaves the plane of the others has the most leverage.
        z = _unit(values)
        leverage = (z @ _precision(z) * z).sum(axis=1)
        values = values[np.argsort(leverage, kind="stable")[: int(KEPT * len(z))]]
    return [terms[place] for place in places], values


def _unit(values: np.ndarray) -> np.ndarray:
    centred = values - np.median(values, axis=0)  # Leaves a constant exactly zero.
    centred -= centred.mean(axis=0)
    return np.nan_to_num(centred / np.linalg.norm(centred, axis=0), posinf=0, neginf=0)


def _precision(z: np.ndarray) -> np.ndarray:
    return np.linalg.inv(z.T @ z + 1e-12 * np.eye(z.shape[1]))


def _formulas(terms: list[Term], values: np.ndarray, rows: np.ndarray) -> Iterator[Formula]:
    """Fits the term that the others give best, takes it out, and looks again."""
    z = _unit(values)
    left = [place for place in range(len(terms)) if z[:, place].any()]
    for _ in range(min(MOST_TRIES, len(left) - 1)):
        misfits = _precision(z[:, left]).diagonal() ** -0.5
        if not misfits.min() < TIGHT:
            return
        # Of those in one formula, the last is usually the one that was worked out.
        own = left.pop(np.flatnonzero(misfits <= 3 * misfits.min())[-1])
        chosen = sparse_fit.choose(z[:, left], z[:, own], np.ones(len(z)))
        places = sorted([own, *(left[place] for place in chosen)])
        if 2 <= len(places) <= MOST_TERMS and (
            formula := _plain(
                [terms[p] for p in places], values[:, places], places.index(own), rows
            )
        ):
            yield formula


def _plain(terms: list[Term], values: np.ndarray, own: int, rows: np.ndarray) -> Formula | None:
    """Solved for its total or product, if its weights are those of a sum, a mean or a product."""
    fit = sparse_fit.solve(np.delete(values, own, axis=1), values[:, own], np.ones(len(values)))
    weights = np.insert(fit[:-1], own, -1)
    places = np.flatnonzero(np.abs(weights) > NEGLIGIBLE).tolist()
    signs = np.sign(weights[places])
    subjects = [p for p in places if terms[p].shape.form != "rest"]
    if not subjects or len({terms[p].columns for p in places}) < max(len(places), 2):
        return None
    subject = ([p for p in subjects if np.sum(signs == np.sign(weights[p])) == 1] or subjects)[-1]
    places.remove(subject)
    y, x, slopes = values[:, subject], values[:, places], -weights[places] / weights[subject]
    adds = terms[subject].shape.form == "plain"
    options = (np.sign(slopes), np.sign(slopes) / len(slopes)) if adds else (slopes.round(),)
    plain = min(options, key=lambda option: np.std(y - x @ option))
    rest = y - x @ plain
    offset = np.median(rest) * (abs(np.median(rest)) > 1e-9 * y.std() + rest.std())
    is_copy = len(places) == 1 and (adds or not offset)  # That is for the redundancy checks.
    if is_copy or rest.std() > TIGHT * y.std() or not plain.all() or np.abs(plain).max() > 3:
        return None
    others = tuple(terms[place] for place in places)
    return Formula(terms[subject], others, np.append(plain, offset), rows, float(y.std()))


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
    # A formula that is merely close is no rule.
    rounding = 1.05 * errors.sum(axis=1) + 1e-4 * formula.spread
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
        telling=not len(excess) or bool(np.median(excess) >= GROSS),
        sql=f"ABS({name} - ({right})) <= {slack:g} + {share:g} * ABS({name})",
        quotable=not formula.coefficients[-1] or all(column.show.values for column in columns),
        worth_counting=bool(len(excess)) or not scan.complete,
    )


def _round_up(value: float) -> float:
    """To one digit."""
    step = 10 ** np.floor(np.log10(value)) if value else 1.0
    return float(np.ceil(value / step) * step)


def _right_side(formula: Formula) -> str | None:
    """In SQL, unless it is a product of numbers that change their sign."""
    *weights, constant = formula.coefficients.tolist()
    pairs = list(zip(weights, map(_term, formula.terms), strict=True))
    if formula.multiplies:
        if any(c.percentiles[5] < 0 for c in (*formula.left.columns, *formula.columns)):
            return None
        # A division by zero says nothing of the row.
        factors = [
            f"* {part}" if power == 1 else f"* POWER(NULLIF({part}, 0) * 1e0, {power:.0f})"
            for power, part in pairs
        ]
        return " ".join([f"{np.exp(constant):.9e}" if constant else "1e0", *factors])
    addends = [{1: "+ ", -1: "- "}.get(w, f"{w:+.12g} * ") + part for w, part in pairs]
    return " ".join(addends + [f"{constant:+.12g}"] * bool(constant)).removeprefix("+ ")


def _term(part: Term) -> str:
    name = identifier(part.columns[0].name)
    return f"({part.shape.whole:g} - {name})" if part.shape.form == "rest" else name
