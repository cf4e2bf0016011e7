"""Equal rows with different targets.

Finds: Rows that agree in every feature but not in the target, when they are at least the share
`share` of the table and the features are too detailed to agree by chance.

Why: One of the labels is wrong, or the target depends on something that the table lacks. Either way
no model can get them all right.

Wrong when: The rows are repeated trials of one case, and the outcome is partly luck.

Do: Settle each case's label, or add the column that tells the rows apart.
"""

from featureaudit.analyses.repeated_rows import repeats_of
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, rows_and_share
from featureaudit.scanning.scan import Scan

HARMFUL = 0.02


def run(scan: Scan, *, share: float = 0.002) -> Facts:
    target = scan.need_target()
    repeats = repeats_of(scan)
    found = repeats.conflicting_rows / scan.rows
    yield f"{counted(repeats.conflicting_rows, 'row')} with equal features and another target."
    if found >= share and repeats.beyond_chance(repeats.conflicts):
        estimated = scan.hash_share < 1
        has_labels = scan.task != "regression"  # Like cases seldom give the very same number.
        yield Fact(
            severity="medium" if found >= HARMFUL and has_labels else "low",
            columns=(target.name,),
            message=(
                f"{'About ' * estimated}{rows_and_share(repeats.conflicting_rows, scan.rows)} "
                f"share all their features with a row that has another {target.name}."
            ),
            remedy="Settle which label is right, or add the column that tells such rows apart.",
            sampled=estimated,
            size=found,
        )
