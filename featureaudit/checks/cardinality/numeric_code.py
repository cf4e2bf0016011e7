"""A code is stored as a number.

Finds: repeating whole numbers whose size means nothing: equal values agree on the target while
neighbouring ones do not, or the column is named as a key or a postal code. A name alone
leads to no step.

Why: a model takes 90210 for more than 10001, and splits on an order that does not exist.

Wrong when: the number is a quantity with a very jagged effect.

Do: treat it as a category, with `--kind COL=categorical` here and in your model.
"""

from contextlib import suppress
from functools import partial

import numpy as np

from featureaudit.analyses.entities import likeliest_entities
from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.memorising import MAX_LEVELS, HeldOutInformation
from featureaudit.errors import NotRun
from featureaudit.facts.cardinality import for_many_levels, suspects
from featureaudit.facts.fact import Facts, propose
from featureaudit.result import Proposal, Step
from featureaudit.scanning import names
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import average_ranks, dense_codes
from featureaudit.stats.pairwise import standardised

ROWS = 20_000


def run(scan: Scan, *, min_levels: float = 20, min_jaggedness: float = 0.1) -> Facts:
    repeating = [
        column
        for column in scan.features
        if column.kind == "numeric"
        and column.distinct >= min_levels
        and column.whole
        and column.real[1].max(initial=0) < column.present / 2
    ]
    jagged = _jaggedness(scan, [c for c in repeating if c.distinct <= c.present / 8])
    worst = max(jagged, key=jagged.__getitem__, default=None)
    # Where entities repeat, each of their measurements is jagged too, so only the worst counts.
    if worst and (jagged[worst] < min_jaggedness or _entities_repeat(scan)):
        worst = None
    columns = [c for c in repeating if c is worst or names.like_a_code(c.name)]
    yield f"Whole-number columns examined: {len(repeating):,}."
    yield from suspects(
        scan,
        columns,
        "low",
        ("looks like a code stored as a number", "look like codes stored as numbers"),
        "Treat codes as categories: their size and order mean nothing.",
        partial(_propose, worst),
    )


def _propose(jagged: Column | None, column: Column, found: HeldOutInformation | None) -> Proposal:
    if column is not jagged:
        reason = "It is named like a code. If it is one, make it a category."
        return propose(column, "review", reason)
    if found and column.distinct > MAX_LEVELS:
        return for_many_levels(column, found)
    reason, step = "It is a code, not a quantity.", Step(operation="to-category")
    return propose(column, "transform", reason, step)


def _entities_repeat(scan: Scan) -> bool:
    with suppress(NotRun):
        return likeliest_entities(Labelled.of(scan), lambda _: False).repeat()
    return False


def _jaggedness(scan: Scan, columns: list[Column]) -> dict[Column, float]:
    """How much more alike the target is at equal values than at neighbouring ones."""
    if scan.target is None or not columns or scan.task == "multiclass":
        return {}
    rows = scan.labelled(ROWS)
    y = standardised(average_ranks(scan.target.values[rows]))
    found = {}
    for column in columns:
        known = ~np.isnan(column.values[rows])
        groups, _ = dense_codes(column.values[rows][known])
        sizes, sums, squares = (np.bincount(groups, y[known] ** power) for power in range(3))
        shared = sizes > 1
        if shared.sum() < 3:  # Two steps are the fewest that have a spread.
            continue
        alike = (sums**2 - squares)[shared] / (sizes * (sizes - 1))[shared]
        means = (sums / sizes)[shared]
        excess = (alike[1:] + alike[:-1]) / 2 - means[1:] * means[:-1]
        # A quantity is smooth but for a step or two; in a code, neighbours share next to nothing.
        if excess.mean() > max(3.5 * excess.std() / len(excess) ** 0.5, 0.7 * alike.mean()):
            found[column] = float(excess.mean())
    return found
