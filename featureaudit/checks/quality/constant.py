"""Constant columns.

Finds: Columns with the same value on every row. One value beside missing ones is a flag, and is
left alone.

Why: A model can learn nothing from them, and scaling them divides by zero.

Wrong when: The table is one slice of a larger one, in which the column does vary.

Do: Drop them, and check that the model will only ever meet this value.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import names, propose, subject
from featureaudit.errors import NotRun
from featureaudit.phrasing import counted
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence

ORDER = 12


def run(evidence: Evidence) -> Outcome:
    if evidence.rows < 2:
        raise NotRun("The table has a single row.")
    columns = [c for c in evidence.columns if c.distinct == 1 and not c.missing]
    if columns:
        reason = "It has the same value on every row."
        yield Finding(
            severity="low",
            columns=names(columns),
            message=f"{subject(columns, 'has', 'each have')} one value on every row.",
            remedy="Drop what is constant.",
            proposals=tuple(propose(column, "drop", reason) for column in columns),
        )
    yield f"{counted(len(columns), 'constant column')}."
