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

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.analyses.strength import classes_lie_apart
from featureaudit.errors import NotRun
from featureaudit.facts.accusations import (
    DEFINES,
    Cuts,
    accuse_of_cuts,
    searched,
)
from featureaudit.facts.fact import Facts
from featureaudit.rules.cuts import MOST_CLASSES, CutFit
from featureaudit.rules.hyperplane import Hyperplane, hyperplanes
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = {"numeric", "boolean"}
ROWS = 3_000
MOST_COLUMNS = 300


def run(scan: Scan, *, max_exceptions: float = 0.06) -> Facts:
    sample = Labelled.of(scan, ROWS)
    if not scan.classifies:
        raise NotRun("It applies to a target of classes.")
    if sample.class_count > MOST_CLASSES:
        raise NotRun(f"The target has more than {MOST_CLASSES} classes.")
    columns = most_telling(sample.numbers, MOST_COLUMNS)
    yield searched(columns)
    if len(columns) > 1:
        found = islice(_definitions(sample, columns, max_exceptions), 1)
        yield from accuse_of_cuts(sample, found, DEFINES)


def _definitions(sample: Labelled, columns: list[Column], max_exceptions: float) -> Iterator[Cuts]:
    matrix = sample.matrix(columns)
    whole, *some = sample.contrasts

    def is_definition(fit: CutFit, plane: Hyperplane) -> bool:
        """A clean cut through dense rows."""
        close = fit.within(max_exceptions) and fit.remaining <= 0.3
        if not close or len(fit.numbers) < len(matrix) / 4:
            return False
        tries = float(2 * len(columns)) ** len(plane.places)
        return sample.beyond_chance(fit.bits, tries) and fit.clean and fit.gapless

    for contrast, multiplies in product(some or [whole], (False, True)):
        sides = contrast(sample.y)
        planes = list(hyperplanes(matrix[sides < 2], sides[sides < 2] == 1, multiplies))
        # The direction that parts one class may order them all.
        for parted in dict.fromkeys((whole, contrast)):
            fits = ((sample.cuts(p(*matrix.T[list(p.places)]), parted), p) for p in planes)
            if sound := [(fit, plane) for fit, plane in fits if fit and is_definition(fit, plane)]:
                fit, plane = min(sound, key=lambda pair: pair[0].errors + 3 * (not pair[1].tidy))
                named = [columns[place] for place in plane.places]
                subject, blamed = plane.wording([c.name for c in named]), _to_blame(named, plane)
                flawless = not fit.errors and parted is whole and len(matrix) >= 500
                natural = not flawless and classes_lie_apart(sample, parted, named[1:])
                yield Cuts(blamed, sample.target, parted, fit.rule, named, subject, plane, natural)


def _to_blame(columns: list[Column], plane: Hyperplane) -> list[Column]:
    """Of two that are compared, a round-numbered one is the goal."""
    compared = len(columns) == 2 and sum(plane.weights) == 0
    goals = [column for column in columns if compared and _roundness(column) > 0.8]
    return [column for column in columns if column not in goals] if len(goals) == 1 else columns


def _roundness(column: Column) -> float:
    values, rows = column.real
    return float(rows[(values % 50 == 0) & (values != 0)].sum() / rows.sum())
