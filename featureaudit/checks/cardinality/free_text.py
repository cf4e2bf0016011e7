"""A column is free text.

Finds: labels of five words or more, on average, with many different values.

Why: as a category, text is memorised and not understood. The audit's models leave it out.

Wrong when: the sentences come from a fixed list. Give `--kind COL=categorical`.

Do: turn it into features with a text model, or drop it.
"""

from featureaudit.checks.cardinality.reporting import suspects
from featureaudit.checks.catalogue import Outcome
from featureaudit.result import Proposal
from featureaudit.scanning.evidence import Evidence

ORDER = 20


def run(evidence: Evidence) -> Outcome:
    columns = [column for column in evidence.features if column.kind == "text"]
    yield f"Free-text columns: {len(columns)}."
    if columns:
        reason = "It is free text, which needs a text model before it can be a feature."
        yield suspects(
            evidence,
            columns,
            "low",
            ("is free text", "are free text"),
            "Turn the text into features with a text model, or leave it out.",
            lambda column, _: Proposal(column=column.name, action="drop", reason=reason),
        )
