"""Equal rows with different targets.

Finds: Rows that agree in every feature but not in the target, when they are at least the share
`share` of the table and the features are too detailed to agree by chance.

Why: One of the labels is wrong, or the target depends on something that the table lacks. Either way
no model can get them all right.

Wrong when: The rows are repeated trials of one case, and the outcome is partly luck.

Do: Settle each case's label, or add the column that tells the rows apart.
"""

import numpy as np
import polars as pl

from featureaudit.analyses.repeated_rows import repeats_of
from featureaudit.analyses.repeated_values import equal_features
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import RowFact
from featureaudit.phrasing import counted, rows_and_share
from featureaudit.rules.flags import at_positions
from featureaudit.scanning.scan import Scan

HARMFUL = 0.02


def run(scan: Scan, *, share: float = 0.002) -> Facts:
    target, repeats = scan.need_target(), repeats_of(scan)
    rows = repeats.conflicting_rows
    if rows >= share * scan.rows and repeats.beyond_chance(repeats.conflicts):
        positions = _conflicting(scan)
        rows = len(positions)
        has_labels = scan.task != "regression"  # Like cases seldom give the very same number.
        yield RowFact(
            severity="medium" if rows >= HARMFUL * scan.rows and has_labels else "low",
            columns=(target.name,),
            message=(
                f"{rows_and_share(rows, scan.rows)} share all their features with a row that has "
                f"another {target.name}."
            ),
            remedy="Settle which label is right, or add the column that tells such rows apart.",
            size=rows / scan.rows,
            flag=at_positions(target, positions),
        )
    yield f"{counted(rows, 'row')} with equal features and another target."


def _conflicting(scan: Scan) -> np.ndarray:
    labelled = equal_features(scan).filter(~pl.col("other_missing"))
    return labelled.filter(pl.col("other").n_unique().over("same") > 1)["position"].to_numpy()
