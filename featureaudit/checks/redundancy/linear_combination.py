"""A column that is a sum of others.

Finds: A column that a weighted sum of two or more others gives with an R² of at least `fit`, with
the formula: a total beside its parts, or a full set of dummy columns. Looser dependence shows in
the report's table of variance inflation factors.

Why: A linear model can't settle its weights, and no model learns anything new.

Wrong when: The model is a tree, which can't add columns up and may well gain from the total.

Do: For a linear model, drop any one column of the formula.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from featureaudit.analyses.design_matrix import Design, design_of
from featureaudit.analyses.similar_pairs import ROWS
from featureaudit.errors import NotRun
from featureaudit.facts.copies import bundled, on_rows
from featureaudit.facts.fact import Fact, Facts, propose
from featureaudit.phrasing import counted
from featureaudit.rules.copies import Linear, exceptions, unusual_rows
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MOST_FORMULAS = 50


def run(scan: Scan, *, fit: float = 0.9999) -> Facts:
    design = design_of(scan, ROWS)
    if len(design.columns) < 3:
        raise NotRun("It needs three columns of numbers, and several complete rows for each.")
    claims = [_claim(design, members, fit) for members in _dependent_sets(design.correlation, fit)]
    findings = [
        _finding(scan, rule, columns, count)
        for (rule, columns), count in zip(claims, exceptions(scan, claims), strict=True)
        if count <= 0.02 * min(map(unusual_rows, columns))
    ]
    yield from bundled(findings, "columns tied by a sum", "For a linear model, drop one of each.")
    yield f"{counted(len(findings), 'formula')} among {len(design.columns):,} columns of numbers."


def _dependent_sets(correlation: np.ndarray, fit: float) -> Iterator[list[int]]:
    """Each column that earlier ones give, after the few of them that it needs."""
    factor = np.linalg.cholesky(correlation + 1e-10 * np.eye(len(correlation)))
    dependent = factor.diagonal() ** 2 <= max(1 - fit, 1e-8)  # The ridge above leaves a little.
    for last in np.flatnonzero(dependent)[:MOST_FORMULAS]:
        earlier = np.flatnonzero(~dependent[:last])
        inverse = np.linalg.inv(correlation[np.ix_(earlier, earlier)])
        weights = inverse @ correlation[earlier, last]
        left = max(1 - weights @ correlation[earlier, last], 1e-12)
        # Leaving a column out would add this much to what is unexplained.
        needed = earlier[weights**2 / inverse.diagonal() > left]
        if len(needed) >= 2:
            yield [*needed.tolist(), int(last)]


def _claim(design: Design, members: list[int], fit: float) -> tuple[Linear, list[Column]]:
    """The formula, solved for the total if one column is that of the others."""

    def fitted() -> Linear:
        return Linear.of(design.values[:, members[:-1]], design.values[:, members[-1]])

    signs = np.append(np.sign(fitted().coefficients[:-1]), -1)
    alone = [place for place, sign in enumerate(signs) if np.count_nonzero(signs == sign) == 1]
    members.append(members.pop(alone[0] if alone else -1))
    rule = fitted()
    spread = float(np.ptp(np.quantile(np.unique(design.values[:, members[-1]]), [0.16, 0.84]))) / 2
    # What the fit leaves unexplained is no exception to it.
    loose = max(rule.tolerance, 3 * spread * (1 - fit) ** 0.5)
    return replace(rule, tolerance=loose), [design.columns[member] for member in members]


def _finding(scan: Scan, rule: Linear, columns: list[Column], broken: int) -> Fact:
    total, text = columns[-1], rule.wording(*columns)
    reason = f"{text}, so a linear model can't use it beside all its terms."
    rows = on_rows(scan, broken)
    if any(column.bin_rows[-1] for column in columns):
        rows = f"on all but {broken:,} of the" if broken else "on all the"
        rows += " rows that have these values"
    return Fact(
        severity="low",
        columns=tuple(column.name for column in (total, *columns[:-1])),
        message=f"{text}{'' if rule.exact else ', very nearly,'} {rows}.",
        remedy=f"For a linear model, drop {total.name} or one of its terms. Trees can use all.",
        proposals=(propose(total, "review", reason),),
    )
