"""The classes are cuts of a formula.

Finds: a target of classes that is a threshold, or bands, of a weighted sum, a product or a
ratio of a few columns, such as "funded when pledged reaches goal".

Why: a model given these columns only redoes the definition.

Wrong when: some of the columns are known in advance, as a goal is. Of two columns that are compared
with each other, a round-numbered one is taken for the goal and spared.

Do: drop the columns, or keep only those known at prediction time.
"""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.analyses.strength import NATURAL_CLASSES, classes_lie_apart
from featureaudit.errors import NotRun
from featureaudit.facts.accusations import cut_of_formula, excused, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.rules.cuts import MOST_CLASSES, CutFit, fit_cuts
from featureaudit.rules.hyperplane import Hyperplane, hyperplanes
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = True
ROWS = 3_000
MOST_COLUMNS = 300


def run(scan: Scan, *, max_exceptions: float = 0.06) -> Facts:
    sample = Labelled.of(scan, ROWS)
    sample.need_classes()
    if sample.class_count > MOST_CLASSES:
        raise NotRun(f"The target has more than {MOST_CLASSES} classes.")
    columns = most_telling(sample.numbers, MOST_COLUMNS)
    yield searched(columns)
    if len(columns) > 1:
        yield from islice(_definitions(sample, columns, max_exceptions), 1)


def _definitions(sample: Labelled, columns: list[Column], max_exceptions: float) -> Iterator[Fact]:
    matrix = np.column_stack([sample.values(column) for column in columns])
    whole, *some = sample.contrasts
    for contrast, multiplies in product(some or [whole], (False, True)):
        sides = contrast(sample.y)
        planes = list(hyperplanes(matrix[sides < 2], sides[sides < 2] == 1, multiplies))
        # The direction that parts one class may order them all.
        for parted in dict.fromkeys((whole, contrast)):
            classes = parted(sample.y)
            rows = classes < len(parted.names)
            fits = [
                (fit_cuts(p(*matrix[rows].T[list(p.places)]), classes[rows]), p) for p in planes
            ]
            sound = [
                (f, p)
                for f, p in fits
                if f and _is_definition(sample, f, p, matrix, max_exceptions)
            ]
            if sound:
                fit, plane = min(sound, key=lambda pair: pair[0].errors + 3 * (not pair[1].tidy))
                named = [columns[place] for place in plane.places]
                subject = plane.wording([column.name for column in named])
                fact = cut_of_formula(
                    sample, _to_blame(named, plane), named, subject, plane, fit.rule, parted
                )
                flawless = not fit.errors and parted is whole and len(classes) >= 500
                natural = not flawless and classes_lie_apart(sample, parted, named[1:])
                yield excused(fact, NATURAL_CLASSES) if natural else fact


def _is_definition(
    sample: Labelled, fit: CutFit, plane: Hyperplane, matrix: np.ndarray, max_exceptions: float
) -> bool:
    """A clean cut through dense rows."""
    terms, rows = len(plane.places), len(fit.numbers)
    if rows < len(matrix) / 4:
        return False
    if not fit.within(max_exceptions) or fit.remaining > 0.3:
        return False
    tries = float(2 * matrix.shape[1]) ** terms
    return sample.beyond_chance(fit.bits, tries) and fit.clean and fit.gapless


def _to_blame(columns: list[Column], plane: Hyperplane) -> list[Column]:
    """Of two that are compared, a round-numbered one is the goal."""
    compared = len(columns) == 2 and sum(plane.weights) == 0
    goals = [column for column in columns if compared and _roundness(column) > 0.8]
    return [column for column in columns if column not in goals] if len(goals) == 1 else columns


def _roundness(column: Column) -> float:
    values, rows = column.real
    return float(rows[(values % 50 == 0) & (values != 0)].sum() / rows.sum())
