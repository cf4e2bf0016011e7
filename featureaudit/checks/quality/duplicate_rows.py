"""Duplicate rows.

Finds: Rows that repeat an earlier one in every column but the identifiers, when they are at least
the share `share` of the table and well beyond what chance gives for columns like these.

Why: A random split puts copies on both sides, so the test score is partly a score on the training
rows. They often come from a join or a load that ran twice.

Wrong when: Each is a true event, such as the same room booked ten times by one party.

Do: Remove the copies, or keep each set of them in one fold.
"""

import numpy as np
import polars as pl

from featureaudit.analyses.repeated_rows import repeats_of
from featureaudit.analyses.repeated_values import equal_features
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import RowFact
from featureaudit.phrasing import counted, listed, rows_and_share
from featureaudit.rules.flags import at_positions
from featureaudit.scanning.scan import Scan

HARMFUL = 0.01


def run(scan: Scan, *, share: float = 0.001) -> Facts:
    repeats = repeats_of(scan)
    chance = round(min(repeats.by_chance, scan.rows - 1))
    explained = f"chance explains {f'at most about {chance:,}' if chance else 'none'}"
    stands_out = repeats.copies >= share * scan.rows and repeats.beyond_chance(repeats.copies)
    positions = _copies(scan) if stands_out else None
    copies = repeats.copies if positions is None else len(positions)
    yield f"{counted(copies, 'repeated row')}{f'; {explained}' * bool(copies)}."
    if positions is None:
        return
    found = copies / scan.rows
    keys = [column.name for column in scan.columns if column.like_a_key]
    # Rows with identifiers of their own may well be different cases, such as a family's members.
    harmful = found >= (5 if keys else 1) * HARMFUL and copies >= 10 * chance
    yield RowFact(
        severity="medium" if harmful else "low",
        columns=(),
        message=(
            f"{rows_and_share(copies, scan.rows)} repeat an "
            f"earlier row{f' in all but {listed(keys)}' if keys else ''}; {explained}."
        ),
        remedy="Remove the copies. If they are real, keep each set in one fold.",
        size=found,
        flag=at_positions(None, positions),
    )


def _copies(scan: Scan) -> np.ndarray:
    rows = equal_features(scan)
    return rows.filter(~pl.struct("same", "other").is_first_distinct())["position"].to_numpy()
