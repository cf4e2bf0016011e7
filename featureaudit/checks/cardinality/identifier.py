"""A column is an identifier.

Finds: nearly unique labels, and nearly unique whole numbers that were handed out and not measured:
they avoid the ties that a measurement would have, are of one fixed length, or are named as keys.

Why: a model can memorise the rows by it, and new rows have values that it has never seen.

Wrong when: the column is a rank or a counter with a meaning. Give `--kind COL=numeric` to keep it.

Do: leave it out of the features, and keep it only to join and trace rows.
"""

from featureaudit.checks.cardinality.reporting import suspects
from featureaudit.checks.catalogue import Outcome
from featureaudit.result import Proposal
from featureaudit.scanning.evidence import Evidence

ORDER = 10


def run(evidence: Evidence) -> Outcome:
    columns = [column for column in evidence.features if column.kind == "identifier"]
    yield f"Identifiers: {len(columns)}."
    if columns:
        reason = "It is an identifier: a model could only memorise it."
        yield suspects(
            evidence,
            columns,
            "medium",
            ("is an identifier", "are identifiers"),
            "Leave identifiers out of the features; keep them only to join and trace rows.",
            lambda column, _: Proposal(column=column.name, action="drop", reason=reason),
        )
