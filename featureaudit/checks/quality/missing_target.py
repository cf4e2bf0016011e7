"""Rows without a target.

Finds: Rows whose target is missing. They make a medium finding from the share `share` upwards.

Why: They can't be trained on, and if their outcome is merely not known yet, the other rows are a
biased sample.

Wrong when: They are the rows to be predicted, kept in the same table.

Do: Leave them out of training, and never fill a target in. Ask why they lack one.
"""

from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, rows_and_share
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, share: float = 0.05) -> Facts:
    target = scan.need_target()
    if target.missing:
        yield Fact(
            severity="medium" if target.missing >= share * target.rows else "low",
            columns=(target.name,),
            message=(
                f"The target {target.name} is missing on "
                f"{rows_and_share(target.missing, target.rows)}."
            ),
            remedy="Leave those rows out of training, and check that they are like the others.",
            size=target.missing / target.rows,
        )
    yield f"{counted(target.missing, 'row')} without a target."
