"""Empty columns.

Finds: Columns without a single value.

Why: They hold nothing, and often mean that a join or an export has failed.

Wrong when: The column is new, or is filled only for cases that this table lacks.

Do: Find out whether it should have been filled; otherwise drop it.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import names, propose, subject
from featureaudit.phrasing import counted
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence

ORDER = 11


def run(evidence: Evidence) -> Outcome:
    columns = [column for column in evidence.columns if not column.present]
    if columns:
        yield Finding(
            severity="low",
            columns=names(columns),
            message=f"{subject(columns, 'has', 'have')} no value on any of {evidence.rows:,} rows.",
            remedy="Check that no join or export has failed, then drop what is empty.",
            proposals=tuple(propose(column, "drop", "It has no values.") for column in columns),
        )
    yield f"{counted(len(columns), 'empty column')}."
