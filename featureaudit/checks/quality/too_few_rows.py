"""Too few rows for the columns.

Finds: Fewer than `rows_per_feature` rows for each usable feature, or fewer than `rows` rows in all.
With a target, only the rows that have one count.

Why: Some columns will then fit the target by luck, and scores and rankings swing from split to
split.

Wrong when: The field knows no other shape, as with gene expression, and the method allows for it.

Do: Use a simple, regularised model; select features inside the folds; repeat the cross-validation.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.phrasing import counted
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence

ORDER = 63


def run(evidence: Evidence, *, rows_per_feature: float = 5.0, rows: float = 50) -> Outcome:
    target, features = evidence.target, len(evidence.usable)
    known = int(target.bin_rows[:-1].sum()) if target else evidence.rows
    which = " with a target" * (known < evidence.rows)
    shape = f"{counted(known, 'row')}{which} for {counted(features, 'usable feature')}"
    yield f"{shape}."
    if known < max(rows, rows_per_feature * features):
        yield Finding(
            severity="medium" if known < max(rows, features) else "low",
            columns=(),
            message=f"The table has only {shape}, too few to tell a pattern from luck.",
            remedy=(
                "Collect more rows if you can. Otherwise use a simple, regularised model, select "
                "features inside the folds, and repeat the cross-validation."
            ),
            size=max(features, 1) / known,
        )
