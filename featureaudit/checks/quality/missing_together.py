"""Columns that go missing together.

Finds: Groups of columns whose missing rows overlap by at least the share `overlap`, beyond chance.

Why: They share one cause, such as a failed join, a sensor that was off or a skipped page of a form.
Such rows are seldom a random few, and no column of the group can be imputed from the others.

Wrong when: The columns simply don't apply to those rows, as a garage's size to a house without one.

Do: Find the cause. Add one flag for the whole group before imputing.
"""

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import live, names, spread, subject, table
from featureaudit.phrasing import counted, listed
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 20
ROWS = 10_000
MOST_COLUMNS = 1_000
FEWEST_ROWS = 10
LEAST_SHARE = 0.01


def run(evidence: Evidence, *, overlap: float = 0.95) -> Outcome:
    fewest = max(FEWEST_ROWS, LEAST_SHARE * evidence.rows)
    columns = [
        column
        for column in live(evidence)
        if column is not evidence.target
        and column.missing >= fewest
        and column.present >= FEWEST_ROWS
    ][:MOST_COLUMNS]
    rows = evidence.uniform(ROWS if len(columns) < 200 else ROWS // 5)
    groups = _groups(columns, rows, overlap) if len(columns) > 1 else []
    if groups:
        yield _finding(groups, evidence.rows, sampled=rows.stop < evidence.rows)
    yield f"{counted(len(groups), 'group')}."


def _groups(columns: list[Column], rows: slice, overlap: float) -> list[list[Column]]:
    gaps = np.array([np.isnan(column.raw[rows]) for column in columns], np.float32)
    both = gaps @ gaps.T
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    # Two columns that are nearly always missing overlap anyway, so their values must meet too.
    filled, either_filled = rows.stop - either, rows.stop - both
    linked = (both >= np.maximum(overlap * either, 5)) & (filled >= 0.8 * either_filled)
    free, groups = np.ones(len(columns), bool), []
    for place in range(len(columns)):
        members = np.flatnonzero(linked[place] & free)
        if free[place] and len(members) > 1:
            groups.append([columns[member] for member in members])
            free[members] = False
    return sorted(groups, key=lambda group: -len(group))


def _finding(groups: list[list[Column]], rows: int, sampled: bool) -> Finding:
    gaps = [spread((column.missing for column in group), rows) for group in groups]
    more = f" So do the columns of {counted(len(groups) - 1, 'more group')}." * (len(groups) > 1)
    columns = [column for group in groups for column in group]
    return Finding(
        severity="low",
        columns=names(columns),
        message=f"{subject(groups[0], 'goes', 'go')} missing together, on {gaps[0]}.{more}",
        remedy="Look for the shared cause. Before imputing, add one flag for each group.",
        tables=table(
            "Groups",
            ("Columns", "Missing"),
            [(listed(names(group), 12), gap) for group, gap in zip(groups, gaps, strict=True)],
        ),
        sampled=sampled,
        size=max(column.missing for column in columns) / rows,
    )
