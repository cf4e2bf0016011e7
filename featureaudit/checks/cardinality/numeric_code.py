"""A code is stored as a number.

Finds: repeating whole numbers whose size means nothing: equal values agree on the target while
neighbouring ones do not, or the column is named as a key or a postal code.

Why: a model takes 90210 for more than 10001, and splits on an order that does not exist.

Wrong when: the number is a quantity with a very jagged effect.

Do: treat it as a category, with `--kind COL=categorical` here and in your model.
"""

import numpy as np

from featureaudit.checks.cardinality.many_levels import propose
from featureaudit.checks.cardinality.memorising import Information
from featureaudit.checks.cardinality.reporting import suspects
from featureaudit.checks.catalogue import Outcome
from featureaudit.result import Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.scanning.kinds import words_of
from featureaudit.stats.counts import average_ranks

ORDER = 40
ROWS = 20_000
_CODE_WORDS = {"id", "code", "key", "zip", "zipcode", "postcode", "postal", "fips", "sku"}


def run(evidence: Evidence, *, min_levels: float = 20, min_jaggedness: float = 0.1) -> Outcome:
    repeating = [
        column
        for column in evidence.usable
        if column.kind == "numeric"
        and column.distinct >= min_levels
        and column.whole
        and column.real[1].max(initial=0) < column.present / 2
        and column.real[0].min(initial=0) >= 0
    ]
    columns = [column for column in repeating if _CODE_WORDS & set(words_of(column.name))]
    # Where entities repeat, each of their measurements is jagged too, so only the worst counts.
    if not columns and not any(f.check == "leakage/repeated-entities" for f in evidence.findings):
        jagged = _jaggedness(evidence, [c for c in repeating if c.distinct <= c.present / 8])
        worst = max(jagged, key=jagged.__getitem__, default=None)
        columns = [worst] if worst and jagged[worst] >= min_jaggedness else []
    yield f"Whole-number columns examined: {len(repeating):,}."
    if columns:
        yield suspects(
            evidence,
            columns,
            "low",
            ("looks like a code stored as a number", "look like codes stored as numbers"),
            "Treat codes as categories: their size and order mean nothing.",
            _propose,
        )


def _propose(column: Column, found: Information | None) -> Proposal:
    if not _CODE_WORDS & set(words_of(column.name)):
        reason = "It behaves like a code. If it is one, treat it as a category."
        return Proposal(column=column.name, action="review", reason=reason)
    if found and column.distinct > 100:
        return propose(column, found)
    reason, step = "It is a code, not a quantity.", Step(operation="to-category")
    return Proposal(column=column.name, action="transform", reason=reason, step=step)


def _jaggedness(evidence: Evidence, columns: list[Column]) -> dict[Column, float]:
    """How much more alike the target is at equal values than at neighbouring ones."""
    if evidence.target is None or not columns or evidence.task == "multiclass":
        return {}
    rows = evidence.labelled(ROWS)
    y = average_ranks(evidence.target.values[rows])
    y = (y - y.mean()) / (y.std() or 1)
    found = {}
    for column in columns:
        known = ~np.isnan(column.values[rows])
        _, groups, sizes = np.unique(
            column.values[rows][known], return_inverse=True, return_counts=True
        )
        sums, squares = (np.bincount(groups, y[known] ** power) for power in (1, 2))
        shared = sizes > 1
        if shared.sum() < 15:
            continue
        alike = (sums**2 - squares)[shared] / (sizes * (sizes - 1))[shared]
        means = (sums / sizes)[shared]
        excess = (alike[1:] + alike[:-1]) / 2 - means[1:] * means[:-1]
        # A quantity is smooth but for a step or two; in a code, neighbours share next to nothing.
        if excess.mean() > max(3.5 * excess.std() / len(excess) ** 0.5, 0.7 * alike.mean()):
            found[column] = float(excess.mean())
    return found
