"""Constant columns.

Finds: Columns with the same value on every row. One value beside missing ones is a flag, and is
left alone.

Why: A model can learn nothing from them, and scaling them divides by zero.

Wrong when: The table is one slice of a larger one, in which the column does vary.

Do: Drop them, and check that the model will only ever meet this value.
"""

from featureaudit.errors import NotRun
from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    if scan.rows < 2:
        raise NotRun("The table has a single row.")
    columns = [c for c in scan.columns if c.distinct == 1 and not c.missing]
    for column in columns:
        yield about(
            column, "low", "has one value on every row", "are constant",
            "Drop what is constant.", "drop",
        )  # fmt: skip
    yield f"{counted(len(columns), 'constant column')}."
