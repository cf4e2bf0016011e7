"""A column that is a sum of others.

Finds: A column that a weighted sum of two or more others gives with an R² of at least `fit`, with
the formula: a total beside its parts, or a full set of dummy columns. Looser dependence shows in
the report's table of variance inflation factors.

Why: A linear model can't settle its weights, and no model learns anything new.

Wrong when: The model is a tree, which can't add columns up and may well gain from the total.

Do: For a linear model, drop any one column of the formula.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.redundancy import rules
from featureaudit.checks.redundancy.design import Design, design_of
from featureaudit.checks.redundancy.wording import bundled, formula, on_rows
from featureaudit.errors import NotRun
from featureaudit.phrasing import counted
from featureaudit.result import Finding, Proposal
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 30
MOST_FORMULAS = 50


@dataclass(frozen=True)
class Sum:
    weights: np.ndarray
    constant: float
    tolerance: float
    exact: bool

    def __call__(self, total: np.ndarray, *parts: np.ndarray) -> np.ndarray:
        return np.abs(self.weights @ np.array(parts) + self.constant - total) > self.tolerance


def run(evidence: Evidence, *, fit: float = 0.9999) -> Outcome:
    design = design_of(evidence)
    if len(design.columns) < 3:
        raise NotRun("It needs three columns of numbers, and several complete rows for each.")
    claims = [_claim(design, members) for members in _dependent_sets(design.correlation, fit)]
    findings = [
        _finding(evidence, rule, columns, count)
        for (rule, columns), count in zip(claims, rules.exceptions(evidence, claims), strict=True)
        if count <= 0.02 * min(map(rules.unusual_rows, columns))
    ]
    yield from bundled(findings, "columns tied by a sum", "For a linear model, drop one of each.")
    yield f"{counted(len(findings), 'formula')} among {len(design.columns):,} columns of numbers."


def _dependent_sets(correlation: np.ndarray, fit: float) -> Iterator[list[int]]:
    """Each column that earlier ones give, after the few of them that it needs."""
    factor = np.linalg.cholesky(correlation + 1e-10 * np.eye(len(correlation)))
    dependent = factor.diagonal() ** 2 <= 1 - fit
    for last in np.flatnonzero(dependent)[:MOST_FORMULAS]:
        earlier = np.flatnonzero(~dependent[:last])
        inverse = np.linalg.inv(correlation[np.ix_(earlier, earlier)])
        weights = inverse @ correlation[earlier, last]
        left = max(1 - weights @ correlation[earlier, last], 1e-12)
        # Leaving a column out would add this much to what is unexplained.
        needed = earlier[weights**2 / inverse.diagonal() > left]
        if len(needed) >= 2:
            yield [*needed.tolist(), int(last)]


def _claim(design: Design, members: list[int]) -> tuple[Sum, list[Column]]:
    """The formula, solved for the total if one column is that of the others."""
    signs = np.append(np.sign(_fitted(design.values[:, members]).weights), -1)
    alone = [place for place, sign in enumerate(signs) if np.count_nonzero(signs == sign) == 1]
    members.append(members.pop(alone[0] if alone else -1))
    columns = [design.columns[member] for member in members]
    return _fitted(design.values[:, members]), [columns[-1], *columns[:-1]]


def _fitted(values: np.ndarray) -> Sum:
    means, spreads = values.mean(axis=0), values.std(axis=0)
    scores = (values - means) / spreads
    weights = np.linalg.lstsq(scores[:, :-1], scores[:, -1])[0] * spreads[-1] / spreads[:-1]
    constant = float(means[-1] - weights @ means[:-1])
    # Taken from the bulk, so that one huge row shared by all can't pass for a formula.
    levels = np.unique(values[:, -1])
    tolerance = float(levels[len(levels) * 9 // 10] - levels[len(levels) // 10]) / 100
    error = np.abs(values[:, :-1] @ weights + constant - values[:, -1]).max()
    constant = constant if abs(constant) > tolerance / 10 else 0.0
    return Sum(weights, constant, tolerance, exact=error <= tolerance / 1e4)


def _finding(evidence: Evidence, rule: Sum, columns: list[Column], exceptions: int) -> Finding:
    total, *parts = columns
    text = formula(total, list(zip(rule.weights.tolist(), parts, strict=True)), rule.constant)
    gaps = any(column.bin_rows[-1] for column in columns)
    rows = on_rows(evidence, exceptions)
    if gaps:
        rows = f"on all but {exceptions:,} of the" if exceptions else "on all the"
        rows += " rows that have these values"
    return Finding(
        severity="low",
        columns=tuple(column.name for column in columns),
        message=f"{text}{'' if rule.exact else ', very nearly,'} {rows}.",
        remedy=f"For a linear model, drop {total.name} or one of its terms. Trees can use all.",
        proposals=(
            Proposal(
                column=total.name,
                action="review",
                reason=f"{text}, so a linear model can't use it beside all its terms.",
            ),
        ),
    )
