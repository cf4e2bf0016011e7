"""Missing values.

Finds: Columns that lack a value on at least the share `share` of the rows and, apart from those,
columns that lack one on at least the share `mostly`.

Why: Many models refuse missing values, and dropping the rows biases what is left.

Wrong when: Missing means "none" or "does not apply", and is a value in its own right.

Do: Use a model that takes missing values, or impute inside the folds and add a flag. For a column
that is mostly missing, the flag alone may do.
"""

from featureaudit.analyses.row_rules.gaps import gaps_of
from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import percent, rows_and_share
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, share: float = 0.01, mostly: float = 0.9) -> Facts:
    columns = [c for c in scan.columns if c is not scan.target and c.present and c.missing]
    for column in columns:
        rows, size = rows_and_share(column.missing, scan.rows), column.missing / scan.rows
        gaps = gaps_of(scan).get(column)
        cause = f", exactly where {gaps.wording}" if gaps and gaps.exact and scan.complete else ""
        # One value beside missing ones is a flag, however rarely it is set.
        if size >= mostly and column.distinct > 1:
            yield about(
                column, "low", f"is mostly missing: on {rows}{cause}", "are mostly missing",
                "Drop what is this sparse, or keep only a flag for whether there is a value.",
                "review", key="mostly", size=size,
            )  # fmt: skip
        elif size >= share:
            yield about(
                column, "low", f"is missing on {rows}{cause}", "have missing values",
                "Use a model that takes missing values, or impute inside the folds and add a flag.",
                key="some", size=size,
            )  # fmt: skip
    cells = sum(column.missing for column in scan.columns)
    yield f"{percent(cells / scan.rows / len(scan.columns))} of the cells are missing."
