"""The classes are cuts of a formula.

Finds: a target of classes that is a threshold, or bands, of a sum, difference, product or ratio of
a few columns, such as "funded when pledged reaches goal".

Why: a model given these columns only redoes the definition.

Wrong when: some of the columns are known in advance, as a goal is. Of two columns that are compared
with each other, a round-numbered one is taken for the goal and spared.

Do: drop the columns, or keep only those known at prediction time.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.labelled import Contrast, Labelled, most_telling
from featureaudit.analyses.strength import NATURAL_CLASSES, classes_lie_apart
from featureaudit.errors import NotRun
from featureaudit.facts.accusations import accuse_of_cuts, excused, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.rules.cuts import MOST_CLASSES, CutFit, CutRule, fit_cuts
from featureaudit.rules.wording import as_product, as_sum
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import strictest
from featureaudit.scanning.scan import Scan

JOINT = True
ROWS = 3_000
MOST_COLUMNS = 300
MOST_TERMS = 8
BEST_PAIRS = 6


@dataclass(frozen=True)
class SumOrProduct:
    places: tuple[int, ...]
    weights: tuple[int, ...]
    multiplies: bool  # The weights are then powers.

    def __call__(self, *arrays: np.ndarray) -> np.ndarray:
        pairs = zip(arrays, self.weights, strict=True)
        with np.errstate(all="ignore"):
            if self.multiplies:
                result = np.prod([values ** float(power) for values, power in pairs], axis=0)
            else:
                result = np.sum([values * weight for values, weight in pairs], axis=0)
        # In single precision, sums that should be equal are.
        return np.where(np.abs(result) < 1e30, result, np.nan).astype(np.float32).astype(float)

    def wording(self, names: list[str]) -> str:
        return (as_product if self.multiplies else as_sum)(
            list(zip(self.weights, names, strict=True))
        )


def run(scan: Scan, *, max_exceptions: float = 0.06) -> Facts:
    sample = Labelled.of(scan, ROWS)
    sample.need_classes()
    if sample.class_count > MOST_CLASSES:
        raise NotRun(f"The target has more than {MOST_CLASSES} classes.")
    columns = most_telling(sample.numbers, MOST_COLUMNS)
    yield searched(columns)
    if len(columns) > 1 and (fact := _search(sample, columns, max_exceptions)):
        yield fact


def _search(sample: Labelled, columns: list[Column], max_exceptions: float) -> Fact | None:
    matrix = np.column_stack([sample.values(column) for column in columns])
    for contrast in sample.contrasts:
        classes, fits = contrast(sample.y), []
        for multiplies in (False, True):
            for formula in _promising(matrix, classes, multiplies):
                fit = fit_cuts(formula(*matrix.T[list(formula.places)]), classes)
                if fit and fit.within(max_exceptions) and fit.remaining <= 0.3:
                    fits.append((fit, formula))
        for fit, formula in sorted(fits, key=lambda p: (p[0].error_share, len(p[1].places))):
            named = [columns[place] for place in formula.places]
            flawless = fit.errors == 0 and contrast is sample.contrasts[0] and len(classes) >= 500
            if _is_definition(sample, fit, formula, matrix, classes):
                fact = _finding(sample, fit.rule, formula, named, contrast)
                natural = not flawless and classes_lie_apart(sample, classes, named[1:])
                return excused(fact, NATURAL_CLASSES) if natural else fact
    return None


def _promising(matrix: np.ndarray, classes: np.ndarray, multiplies: bool) -> Iterator[SumOrProduct]:
    """The combinations whose variance lies most between the classes."""
    with np.errstate(all="ignore"):
        space = np.log(np.where(matrix > 0, matrix, np.nan)) if multiplies else matrix
    known = np.abs(space) < 1e100
    space = np.where(known, space, 0)
    space = np.where(known, space - space.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    members = np.eye(classes.max() + 1)[classes]
    sums = members.T @ space
    total, between = space.T @ space, sums.T @ (sums / np.maximum(members.sum(axis=0), 1)[:, None])

    def separation(t: np.ndarray, b: np.ndarray) -> np.ndarray:
        return b / np.where(t > 1e-9 * np.diag(total).min() + 1e-300, t, np.inf)

    for weight in (1, -1, -2) if multiplies else (1, -1):
        t, b = (
            np.diag(m)[:, None] + 2 * weight * m + weight**2 * np.diag(m) for m in (total, between)
        )
        scores = separation(t, b)
        scores[np.eye(len(t), dtype=bool) if weight == -2 else np.tri(len(t), dtype=bool)] = 0
        best = np.argsort(-scores, axis=None, kind="stable")[:BEST_PAIRS]
        for turn, (first, second) in enumerate(zip(*np.unravel_index(best, t.shape), strict=True)):
            weights = np.zeros(len(t), int)
            weights[[first, second]] = 1, weight
            score = scores[first, second]
            while score > 0:
                if score > 0.05:
                    places = np.flatnonzero(weights)
                    yield SumOrProduct(
                        tuple(places.tolist()), tuple(weights[places].tolist()), multiplies
                    )
                if turn or np.count_nonzero(weights) == MOST_TERMS:
                    break
                signs = np.array([[1], [-1]])
                grown = separation(
                    *(
                        weights @ m @ weights + 2 * signs * (m @ weights) + np.diag(m)
                        for m in (total, between)
                    )
                ) * (weights == 0)
                if grown.max() < score + 0.005:
                    break
                side, place = np.unravel_index(grown.argmax(), grown.shape)
                weights[place], score = signs[side, 0], grown.max()


def _is_definition(
    sample: Labelled, fit: CutFit, formula: SumOrProduct, matrix: np.ndarray, classes: np.ndarray
) -> bool:
    """A clean cut through dense rows, which is lost without any one of the columns."""
    terms = len(formula.places)
    tries = float(2 * matrix.shape[1]) ** terms
    if len(fit.numbers) < len(matrix) / 4 or not sample.beyond_chance(fit.bits, tries):
        return False
    banded = len(set(fit.rule.classes)) < len(fit.rule.classes)
    if banded or not (fit.clean and fit.gapless):
        return False
    for spare in range(terms):
        places, weights = (
            tuple(item for k, item in enumerate(items) if k != spare)
            for items in (formula.places, formula.weights)
        )
        shorter = SumOrProduct(places, weights, formula.multiplies)
        rival = fit_cuts(shorter(*matrix.T[list(places)]), classes)
        gain = (rival.error_share - fit.error_share) * len(fit.numbers) if rival else np.inf
        if gain < max(fit.errors / 2, 8 + 2 * np.log2(matrix.shape[1])):
            return False
    return True


def _finding(
    sample: Labelled,
    rule: CutRule,
    formula: SumOrProduct,
    columns: list[Column],
    contrast: Contrast,
) -> Fact:
    target, names = sample.target, contrast.names
    table = sample.scan.table.count(
        [target, *columns],
        lambda y, *arrays: rule.table(formula(*arrays), contrast(y), len(names)),
    )
    subject = formula.wording([column.name for column in columns])
    show = strictest(*(column.show for column in columns)).number

    compared = len(columns) == 2 and sum(formula.weights) == 0
    goals = [c for c in columns if compared and _roundness(c) > 0.8]
    accused = [c for c in columns if c not in goals] if len(goals) == 1 else columns
    accused = sorted(accused, key=lambda column: column.position)
    reason = "It is part of the formula that defines the target."
    return accuse_of_cuts(
        accused, reason, rule, table, outcome=target.name, names=names, subject=subject, show=show
    )


def _roundness(column: Column) -> float:
    values, rows = column.real
    return float(rows[(values % 50 == 0) & (values != 0)].sum() / rows.sum())
