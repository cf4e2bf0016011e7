"""A column carries the same information as a leak.

Finds: a column that is closely correlated with a proven leak, also among rows with the same
target, and that tells about the target; and a column that a formula makes from leaks.

Why: dropping a leak is no cure while its twin stays, such as the same amount in minutes and not in
cases.

Wrong when: the column is a cause that is known beforehand, and the leak follows it closely.

Do: check when it is recorded, and drop it with the leak unless that is before the prediction.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.errors import NotRun
from featureaudit.facts.accusations import accuse, accuse_by_rule
from featureaudit.facts.fact import Fact, Facts
from featureaudit.rules.formula_search import find_formula
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related
from featureaudit.stats.counts import average_ranks
from featureaudit.stats.pairwise import correlations, ranked, standardised

JOINT = {"numeric", "boolean"}
ROWS = 3_000
MOST_COLUMNS, MOST_LEAKS = 300, 40
SLICES = 20
MOST_SEARCHES, MOST_STEPS = 3, 3
LEAST_SHARE = 0.03  # Of the target's entropy. A column that tells less does no harm.


def run(
    scan: Scan,
    proven: Sequence[Sequence[Column]],
    *,
    min_correlation: float = 0.85,
    min_partial: float = 0.6,
) -> Facts:
    sample = Labelled.of(scan, ROWS)
    sure = dict.fromkeys(column for rule in proven for column in rule)
    numeric = (c for c in sure if c.kind == "numeric" and c.distinct > 10)
    leaks = most_telling(numeric, MOST_LEAKS)
    columns = most_telling((c for c in sample.numbers if c.distinct > 10), MOST_COLUMNS)
    columns = [
        c for c in columns if c.share_explained >= LEAST_SHARE and surely_related(c.target_table)
    ]
    if not (leaks and columns):
        raise NotRun("No numeric leak was found, or no other number tells about the target.")
    yield f"Leaks followed: {len(leaks)}."
    # Suspicion starts only from a proven leak, and passes on through a few relatives at most.
    for _ in range(MOST_STEPS):
        facts = list(_relatives(sample, leaks, columns, min_correlation, min_partial))
        yield from facts
        found = [column for column in columns if any(column.name in f.columns for f in facts)]
        leaks, columns = [*leaks, *found], [column for column in columns if column not in found]
        if not (found and columns):
            return


def _relatives(
    sample: Labelled, leaks: list[Column], columns: list[Column], min_correlation: float,
    min_partial: float,
) -> Iterator[Fact]:  # fmt: skip
    ranks = ranked(sample.matrix([*columns, *leaks]))
    # Whatever predicts the target is correlated with a leak. A relative stays so given the target.
    plain, partial = (
        np.abs(correlations(standardised(each)))[: len(columns), len(columns) :]
        for each in (ranks, _given_the_target(sample, ranks))
    )
    related = (plain >= min_correlation) & (partial >= min_partial)
    for place in np.flatnonzero(related.any(axis=1)):
        nearest = int((plain[place] * related[place]).argmax())
        column, leak, rho = columns[place], leaks[nearest], float(plain[place, nearest])
        if sample.beyond_chance(-len(ranks) / 2 * np.log2(1.001 - partial[place, nearest] ** 2)):
            claim = f"carries much the same information as the leak {leak.name}"
            message = (
                f"{column.name} {claim}: their rank correlation is {rho:.2f}, and "
                f"{partial[place, nearest]:.2f} among rows with the same {sample.target.name}."
            )
            yield accuse(sample, [column], "medium", message, f"It {claim}.", rho)
    for column in columns[: MOST_SEARCHES * (len(leaks) > 1)]:
        if formula := find_formula(column, leaks, sample.rows[: ROWS // 2], 0.9):
            rule = f"{column.name} comes from leaks: {formula.wording}"
            counts = formula.count(sample.scan)
            yield accuse_by_rule(
                sample, [column], "medium", rule, "It is worked out from columns that leak.", counts
            )


def _given_the_target(sample: Labelled, ranks: np.ndarray) -> np.ndarray:
    """Less the mean of each class, or the line through each slice of a numeric target."""
    y = average_ranks(sample.y)
    groups = sample.classes if sample.scan.classifies else ((y - 1) * SLICES // len(y)).astype(int)
    left = ranks.copy()
    for rows in (groups == group for group in np.unique(groups)):
        part, slope = ranks[rows], y[rows] - y[rows].mean()
        part = part - np.nansum(part, axis=0) / np.maximum(np.isfinite(part).sum(axis=0), 1)
        left[rows] = part - np.outer(slope, slope @ np.nan_to_num(part)) / (slope @ slope or 1)
    # Of a column that is all but the target, what is left is only rounding.
    return left * (np.nansum(left**2, axis=0) > 1e-3 * len(y) * y.var())
