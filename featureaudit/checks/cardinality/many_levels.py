"""A category has many levels.

Finds: a category with over 100 levels, or with few rows for each of its levels. Its information
about the target on seen rows is set against that on held-out rows.

Why: rare levels are learnt by heart, which inflates training scores and tree importances.

Wrong when: the audit's sample is too small to show what each level is worth.

Do: drop one that only memorises. Group the rare levels of one that helps, or encode it by the
target inside the folds.
"""

from featureaudit.analyses.memorising import MAX_LEVELS, MIN_ROWS_PER_LEVEL, many_levelled
from featureaudit.analyses.parts import compound_split
from featureaudit.facts.cardinality import for_many_levels, suspects
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(
    scan: Scan, *, max_levels: float = MAX_LEVELS, min_rows_per_level: float = MIN_ROWS_PER_LEVEL
) -> Facts:
    most = max((c.distinct for c in scan.features if c.kind == "categorical"), default=0)
    yield f"Most levels in a category: {most:,}."
    yield from suspects(
        scan,
        many_levelled(scan, max_levels, min_rows_per_level),
        "low",
        ("has many levels", "have many levels"),
        "Group the rare levels, or use cross-fitted target encoding.",
        lambda column, found: compound_split(scan, column) or for_many_levels(column, found),
    )
