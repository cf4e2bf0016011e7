"""A column is free text.

Finds: labels of five words or more, on average, with many different values.

Why: as a category, text is memorised and not understood. The audit's models leave it out.

Wrong when: the sentences come from a fixed list. Give `--kind COL=categorical`.

Do: turn it into features with a text model, or drop it.
"""

from featureaudit.facts.cardinality import UNFIT_KINDS, suspects
from featureaudit.facts.fact import Facts, propose
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    columns = [column for column in scan.features if column.kind == "text"]
    yield f"Free-text columns: {len(columns)}."
    yield from suspects(
        scan, columns, "low", ("is free text", "are free text"),
        "Turn the text into features with a text model, or leave it out.",
        lambda column, _: propose(column, "drop", UNFIT_KINDS["text"]),
    )  # fmt: skip
