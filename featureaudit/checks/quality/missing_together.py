"""Columns that go missing together.

Finds: Groups of columns whose missing rows overlap by at least the share `overlap`, beyond chance.

Why: They share one cause, such as a failed join, a sensor that was off or a skipped page of a form.
Such rows are seldom a random few, and no column of the group can be imputed from the others.

Wrong when: The columns simply don't apply to those rows, as a garage's size to a house without one.

Do: Find the cause. Add one flag for the whole group before imputing.
"""

import numpy as np

from featureaudit.analyses.copies import model_inputs
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, listed, rows_and_share
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

ROWS = 10_000
MOST_COLUMNS = 1_000
FEWEST_ROWS = 10
LEAST_SHARE = 0.01


def run(scan: Scan, *, overlap: float = 0.95) -> Facts:
    fewest = max(FEWEST_ROWS, LEAST_SHARE * scan.rows)
    inputs = {*model_inputs(scan), *(c for c in scan.columns if c.role in ("time", "group"))}
    columns = [c for c in scan.columns if c in inputs and c.missing >= fewest][:MOST_COLUMNS]
    rows = scan.uniform(ROWS if len(columns) < 200 else ROWS // 5)
    groups = _groups(columns, rows, overlap) if len(columns) > 1 else []
    for group in groups:
        least, most = (pick(column.missing for column in group) for pick in (min, max))
        gaps = f"{least:,} to " * (least < most) + rows_and_share(most, scan.rows)
        yield Fact(
            severity="low",
            columns=(names := tuple(column.name for column in group)),
            message=f"{listed(names)} go missing together, on {gaps}.",
            plural="go missing in groups",
            remedy="Look for the shared cause. Before imputing, add one flag for each group.",
            sampled=rows.stop < scan.rows,
            size=most / scan.rows,
        )
    yield f"{counted(len(groups), 'group')}."


def _groups(columns: list[Column], rows: slice, overlap: float) -> list[list[Column]]:
    gaps = np.array([np.isnan(column.raw[rows]) for column in columns], np.float32)
    both = gaps @ gaps.T
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    # Two columns that are nearly always missing overlap anyway, so their values must meet too.
    filled, either_filled = rows.stop - either, rows.stop - both
    linked = (both >= overlap * either) & (filled >= min(overlap, 0.8) * either_filled)
    free, groups = np.ones(len(columns), bool), []
    for place in range(len(columns)):
        members = np.flatnonzero(linked[place] & free)
        if free[place] and len(members) > 1:
            groups.append([columns[member] for member in members])
            free[members] = False
    return sorted(groups, key=lambda group: -len(group))
