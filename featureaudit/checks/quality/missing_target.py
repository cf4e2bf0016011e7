"""Rows without a target.

Finds: Rows whose target is missing. They make a medium finding from the share `share` upwards. The
newest rows, in which the target is empty or still at its default, are told apart as late labels:
that is low, unless they are later than `--label-delay` says.

Why: They can't be trained on, and if their outcome is merely not known yet, the other rows are a
biased sample.

Wrong when: They are the rows to be predicted, kept in the same table.

Do: Leave them out of training, and never fill a target in. Ask why they lack one.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, rows_and_share
from featureaudit.result.findings import finding_id
from featureaudit.rules.conditions import identifier, where_option
from featureaudit.scanning.clock import Clock
from featureaudit.scanning.column import Column
from featureaudit.scanning.late_labels import LateLabels
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, share: float = 0.05) -> Facts:
    # With no labels as yet, the scan has no target, but its column keeps the role.
    target = next((c for c in scan.columns if c.role == "target"), None) or scan.need_target()
    missing, rows = target.missing, target.rows
    if scan.late and scan.time and scan.periods:
        claim = partial(_late, clock=scan.periods.clock, start=scan.late.start)
        late, empty = scan.table.count([scan.time, target], claim).tolist()
        missing, rows = missing - empty, rows - late
        yield from _late_facts(scan, target, scan.late, late, alone=not missing)
        yield f"{counted(late, 'row')} whose target has yet to arrive."
    if missing:
        labelled = f"{identifier(target.name)} IS NOT NULL"
        yield Fact(
            severity="medium" if missing >= share * rows else "low",
            columns=(target.name,),
            message=(
                f"The target {target.name} is missing on {rows_and_share(missing, rows)}"
                f"{', besides the newest' * bool(scan.late)}."
            ),
            remedy="Leave those rows out of training, and check that they are like the others.",
            details=(f"To audit only the others, give {where_option(labelled)}.",),
            size=missing / rows,
        )
    yield f"{counted(missing, 'other row' if scan.late else 'row')} without a target."


def _late(times: np.ndarray, target: np.ndarray, clock: Clock, start: float) -> np.ndarray:
    late = clock(times) >= start
    return np.count_nonzero([late, late & np.isnan(target)], axis=1)


def _late_facts(
    scan: Scan, target: Column, late: LateLabels, rows: int, alone: bool
) -> Iterator[Fact]:
    state = "is still at its default" if late.at_default else "has not arrived yet"
    days = counted(max(round((late.end - late.start) / DAY), 1), "day")
    message = f"The target {target.name} {state} in the newest {days}, "
    message += f"{rows_and_share(rows, scan.rows)}."
    remedy = "That is normal for labels that come late. Their features are still audited."
    if late.overdue is not None and late.stated is not None:
        yield Fact(
            severity="medium",
            columns=(target.name,),
            message=f"{message} That is longer than the stated delay of "
            f"{counted(round(late.stated / DAY), 'day')}.",
            remedy="Check the job that fills in the labels, or correct --label-delay.",
            key="overdue",
        )
        return
    if scan.target is None:
        remedy = "No row has a label yet, so only the features are audited."
    if late.stated is None:
        remedy += " To be told when they take longer than they should, give --label-delay."
    # A day's batch may well have no labels. A longer table without any is of no use for training.
    unlabelled = scan.target is None and late.stated is None and late.end - late.start > 2 * DAY
    yield Fact(
        severity="medium" if unlabelled else "low",
        columns=(target.name,),
        message=f"{message} Those rows are left out of the scores and of the target's drift.",
        remedy=remedy,
        key="late",
        # Stored acceptances and histories know these rows as ones without a target.
        aliases={finding_id("quality/missing-target", [target.name], ""): None} if alone else {},
    )
