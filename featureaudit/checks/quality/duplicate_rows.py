"""Duplicate rows.

Finds: Rows that repeat an earlier one in every column but the identifiers, when they are at least
the share `share` of the table and well beyond what chance gives for columns like these.

Why: A random split puts copies on both sides, so the test score is partly a score on the training
rows. They often come from a join or a load that ran twice.

Wrong when: Each is a true event, such as the same room booked ten times by one party.

Do: Remove the copies, or keep each set of them in one fold.
"""

from featureaudit.analyses.repeated_rows import repeats_of
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, listed, rows_and_share
from featureaudit.scanning.scan import Scan

HARMFUL = 0.01


def run(scan: Scan, *, share: float = 0.001) -> Facts:
    repeats = repeats_of(scan)
    found = repeats.copies / scan.rows
    chance = round(min(repeats.by_chance, scan.rows - 1))
    explained = f"chance explains {f'at most about {chance:,}' if chance else 'none'}"
    yield f"{counted(repeats.copies, 'repeated row')}{f'; {explained}' * bool(repeats.copies)}."
    if found < share or not repeats.beyond_chance(repeats.copies):
        return
    keys = [column.name for column in scan.columns if column.like_a_key]
    estimated = scan.hash_share < 1
    # Rows with identifiers of their own may well be different cases, such as a family's members.
    harmful = found >= (5 if keys else 1) * HARMFUL and repeats.copies >= 10 * chance
    yield Fact(
        severity="medium" if harmful else "low",
        columns=(),
        message=(
            f"{'About ' * estimated}{rows_and_share(repeats.copies, scan.rows)} repeat an "
            f"earlier row{f' in all but {listed(keys)}' if keys else ''}; {explained}."
        ),
        remedy="Remove the copies. If they are real, keep each set in one fold.",
        sampled=estimated,
        size=found,
    )
