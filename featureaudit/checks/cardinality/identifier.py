"""A column is an identifier.

Finds: nearly unique labels, and nearly unique whole numbers that were handed out and not measured:
they avoid the ties that a measurement would have, or are of one length, from nine digits. Those of
eight digits, or only named as keys, are left for you to review.

Why: a model can memorise the rows by it, and new rows have values that it has never seen.

Wrong when: the column is a rank or a counter with a meaning. Give `--kind COL=numeric` to keep it.

Do: leave it out of the features, and keep it only to join and trace rows.
"""

from featureaudit.facts.cardinality import UNFIT_KINDS, suspects
from featureaudit.facts.fact import Facts, propose
from featureaudit.result import Proposal
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    columns = [column for column in scan.features if column.like_a_key]
    yield f"Identifiers: {len(columns)}."
    yield from suspects(
        scan,
        columns,
        "medium",
        ("is an identifier", "are identifiers"),
        "Leave identifiers out of the features; keep them only to join and trace rows.",
        _propose,
    )


def _propose(column: Column, _: object) -> Proposal:
    if column.kind == "identifier":
        return propose(column, "drop", UNFIT_KINDS[column.kind])
    reason = "It is nearly unique, and looks like a key. If it is one, leave it out."
    return propose(column, "review", reason)
