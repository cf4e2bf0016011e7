"""A category has many levels.

Finds: a category with over 100 levels, or with few rows for each of its levels. Its information
about the target on seen rows is set against that on held-out rows.

Why: rare levels are learnt by heart, which inflates training scores and tree importances.

Wrong when: the audit's sample is too small to show what each level is worth.

Do: drop one that only memorises. Group the rare levels of one that helps, or encode it by the
target inside the folds.
"""

from featureaudit.checks.cardinality.memorising import Information
from featureaudit.checks.cardinality.reporting import suspects
from featureaudit.checks.catalogue import Outcome
from featureaudit.result import Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 30
FEW_LEVELS = 20
COMMON_LEVELS = 30


def run(evidence: Evidence, *, max_levels: float = 100, min_rows_per_level: float = 10) -> Outcome:
    categories = [column for column in evidence.features if column.kind == "categorical"]
    columns = [
        column
        for column in categories
        if column.name not in evidence.dropped
        and not column.mixed  # Its fault is the words among its numbers.
        and column.distinct > min(max_levels, max(column.present / min_rows_per_level, FEW_LEVELS))
    ]
    yield f"Most levels in a category: {max((c.distinct for c in categories), default=0):,}."
    if columns:
        yield suspects(
            evidence,
            columns,
            "low",
            ("has many levels", "have many levels"),
            "Group the rare levels, or use cross-fitted target encoding.",
            propose,
        )


def propose(column: Column, found: Information | None) -> Proposal:
    levels = f"{column.distinct:,} levels"
    if found and found.useless:
        reason = f"Its {levels} tell nothing on new rows: a model can only memorise them."
        return Proposal(column=column.name, action="drop", reason=reason)
    rows = column.real[1]
    unproven = found is None or not found.helps
    if unproven or sum(sorted(rows.tolist())[-COMMON_LEVELS:]) >= 0.9 * rows.sum():
        reason, step = f"Most of its {levels} are rare.", Step(operation="group-rare-levels")
    else:
        reason = f"Its {levels} help on new rows, but are too many to learn one by one."
        step = Step(operation="target-encode")
    return Proposal(column=column.name, action="transform", reason=reason, step=step)
