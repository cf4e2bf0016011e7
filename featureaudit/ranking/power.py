"""Whether the rows are enough to tell a weak feature from a useless one."""

import numpy as np

from featureaudit.scanning.scan import Scan

WEAK = 0.55  # The AUC of a feature that is weak, yet worth having.
ERRORS = 2.8  # An effect of so many standard errors is found 80% of the time, at the 5% level.


def detectable_auc(scan: Scan) -> float:
    """The least own AUC that would show, between the largest class and the rest.

    A numeric target counts as two halves.
    """
    counts = scan.need_target().bin_rows[:-1]
    rows = float(counts.sum())
    side = float(counts.max()) if scan.classifies else rows / 2
    return min(0.5 + ERRORS * float(np.sqrt((rows + 1) / (12 * side * (rows - side)))), 1.0)


def is_powerful(scan: Scan) -> bool:
    return detectable_auc(scan) <= WEAK
