"""Too few rows for the columns.

Finds: Fewer than `rows_per_feature` rows for each usable feature, or fewer than `rows` rows in all.
With a target, only the rows that have one count.

Why: Some columns will then fit the target by luck, and scores and rankings swing from split to
split.

Wrong when: The field knows no other shape, as with gene expression, and the method allows for it.

Do: Use a simple, regularised model; select features inside the folds; repeat the cross-validation.
"""

from featureaudit.analyses.copies import model_inputs
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, rows_per_feature: float = 5.0, rows: float = 50) -> Facts:
    target, features = scan.target, len(model_inputs(scan))
    known = int(target.bin_rows[:-1].sum()) if target else scan.rows
    which = " with a target" * (known < scan.rows)
    shape = f"{counted(known, 'row')}{which} for {counted(features, 'usable feature')}"
    yield f"{shape}."
    if known < max(rows, rows_per_feature * features):
        yield Fact(
            severity="medium" if known < max(rows, features) else "low",
            columns=(),
            message=f"The table has only {shape}, too few to tell a pattern from luck.",
            remedy=(
                "Collect more rows if you can. Otherwise use a simple, regularised model, select "
                "features inside the folds, and repeat the cross-validation."
            ),
            size=max(features, 1) / known,
        )
