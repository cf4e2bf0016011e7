"""Empty columns.

Finds: Columns without a single value.

Why: They hold nothing, and often mean that a join or an export has failed.

Wrong when: The column is new, or is filled only for cases that this table lacks.

Do: Find out whether it should have been filled; otherwise drop it.
"""

from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    columns = [column for column in scan.columns if not column.present]
    for column in columns:
        yield about(
            column, "low", f"has no value on any of {scan.rows:,} rows", "are empty",
            "Check that no join or export has failed, then drop what is empty.", "drop",
        )  # fmt: skip
    yield f"{counted(len(columns), 'empty column')}."
