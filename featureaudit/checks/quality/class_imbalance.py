"""Class imbalance.

Finds: A target whose largest class has at least `ratio` times the rows of its smallest.

Why: Accuracy then rewards ignoring the small class, and a plain split may leave few of it to test.

Wrong when: It is no fault in the data: rare events are often the point.

Do: Stratify the splits, score by precision and recall, and choose the decision threshold on
held-out rows. Never resample before splitting.
"""

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent, rows_and_share
from featureaudit.scanning.scan import Scan

OVERWHELMING = 0.99


def run(scan: Scan, *, ratio: float = 15.0) -> Facts:
    target = scan.need_target()
    if not scan.classifies:
        raise NotRun("The target is a quantity.")
    sizes = target.bin_rows[:-1]
    smallest = int(np.where(sizes > 0, sizes, np.inf).argmin())
    found, rows = float(sizes.max() / sizes[smallest]), int(sizes.sum())
    yield f"The largest class is {found:,.1f} times the smallest."
    if found >= ratio:
        yield Fact(
            severity="medium" if sizes.max() >= OVERWHELMING * rows else "low",
            columns=(target.name,),
            message=(
                f"The smallest class of {target.name}, {target.bin_names[smallest]}, has "
                f"{rows_and_share(int(sizes[smallest]), rows)}; always guessing the largest is "
                f"right on {percent(sizes.max() / rows)}."
            ),
            remedy="Stratify the splits, and score by precision and recall instead of accuracy.",
            size=found,
        )
