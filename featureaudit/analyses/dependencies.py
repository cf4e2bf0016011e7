"""Functional dependencies: columns whose value follows from another's."""

from collections import defaultdict

import numpy as np

from featureaudit.analyses.copies import copies_of, model_inputs, no_copies
from featureaudit.analyses.memorising import only_memorised
from featureaudit.analyses.similar_pairs import SETTLED, dependent_pairs, repeats
from featureaudit.rules.copies import Interpolation, both_known, exceptions, unusual_rows
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

AGREEMENT = 0.999
FITTED_ROWS = 10_000
MOST_PAIRS = 300
MOST_BANDS = 20
ROWS_PER_LEVEL = 20  # Fractions that recur this often belong to a place or a period.


@analysis
def dependencies(scan: Scan, agreement: float) -> dict[Column, dict[Column, int]]:
    """What each column determines, with the exceptions. Each dependent column appears once."""
    kinds = ("numeric", "categorical", "boolean")
    inputs = {column for column in model_inputs(scan) if column.kind in kinds}
    # A column that is left out for its many levels lives on in what it determines.
    sources = (inputs | only_memorised(scan) - scan.aside) - {c.spare for c in copies_of(scan)}
    # An exception disagrees with both its neighbours; the rest is room for sampling error.
    dependent = dependent_pairs(scan, max(3 * (1 - agreement), SETTLED))
    pairs = no_copies(scan, (p for p in dependent if p[0] in sources and p[1] in inputs))
    claims = [(rule, p) for p in pairs[:MOST_PAIRS] if (rule := _rule(scan, p[0], p[1], agreement))]
    settles: dict[Column, dict[Column, int]] = defaultdict(dict)
    for (_, (left, right)), count in zip(claims, exceptions(scan, claims), strict=True):
        if count <= _allowed(right, agreement):
            settles[left][right] = count
    found: dict[Column, dict[Column, int]] = {}
    told: set[Column] = set()
    for left in sorted(settles, key=lambda c: (-len(settles[c]), c.ordered, c.position)):
        # What settles most of a table identifies its rows, even if they repeat.
        identifies = len(settles[left]) > max(len(model_inputs(scan)) / 2, 4)
        news = {right: count for right, count in settles[left].items() if right not in told}
        if news and left not in told and not identifies:
            found[left] = news
            told.update(news)
    return found


def _allowed(column: Column, agreement: float) -> float:
    return (1 - agreement) * unusual_rows(column)


def _rule(scan: Scan, left: Column, right: Column, agreement: float) -> Lookup | None:
    rows = scan.uniform(FITTED_ROWS)
    x, y = both_known(left, right, rows)
    if not len(x):
        return None
    rule = Lookup.of(x, y)
    has_levels = not left.ordered or left.whole or left.distinct <= left.present / ROWS_PER_LEVEL
    # A quantity settles its bands, and any other match is an accident of its ties.
    if not (has_levels and repeats(left)):
        bands, changes = len(right.real[0]), np.count_nonzero(np.diff(rule.answers))
        if not left.ordered or bands > MOST_BANDS or changes > bands:
            return None
        rule = Interpolation.of(x, y)
    broken = np.count_nonzero(rule(left.values[rows], right.values[rows]))
    return rule if broken <= _allowed(right, agreement) else None
