"""Steps that mend no fault but help a model. Each is proposed only on evidence that it helps."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from featureaudit.advice.operations import BINS
from featureaudit.analyses.calendar import telling_parts
from featureaudit.analyses.parts import filled_rows
from featureaudit.facts.fact import propose
from featureaudit.phrasing import listed, number
from featureaudit.result import Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related
from featureaudit.stats.counts import average_ranks, crosstab
from featureaudit.stats.group_means import explained_by

FAR_SCALE = 1_000
FLAG_BY_CHANCE = 0.05  # A needless flag costs next to nothing.


def flag(scan: Scan, column: Column, proposals: Sequence[Proposal]) -> Iterator[Proposal]:
    """Once made missing and imputed, placeholders would take what they tell with them."""
    for step in (proposal.step for proposal in proposals if proposal.step):
        if step.operation == "placeholders-to-missing" and scan.target and column.role == "feature":
            rows = scan.labelled()
            marks = np.isin(column.raw[rows], column.plan.placeholders)
            table = crosstab(marks, scan.target.codes[rows], (2, scan.target.size))
            if surely_related(table, FLAG_BY_CHANCE):
                reason = "Its placeholders tell about the target, so a new column marks them."
                flagging = replace(step, operation="flag-placeholders")
                yield propose(column, "transform", reason, flagging)


def split_date(scan: Scan, column: Column, tested: Sequence[str] | None) -> Proposal | None:
    """`tested` are the parts that gained on later rows, if a model has tried them."""
    if column.field.storage != "datetime" or len(column.real[0]) < 2:
        return None
    parts = telling_parts(scan, column) if tested is None else list(tested)
    bears = f"; its {listed(parts)} {'bear' if parts[1:] else 'bears'} on the target"
    bears *= bool(parts and scan.target)
    if column.role == "feature":
        reason, parts = f"A model needs a date as numbers{bears}.", ["days", *parts]
    elif bears:
        reason = f"It orders the rows and is no feature itself{bears}."
    else:
        return None
    return propose(column, "transform", reason, Step(operation="split-date", labels=tuple(parts)))


def bin_noisy(scan: Scan, column: Column) -> Proposal | None:
    """For a weak effect that no slope can follow, and of which finer bins learn no more."""
    if scan.target is None or scan.task == "multiclass" or column.kind != "numeric":
        return None
    if column.distinct < 10 * BINS or not surely_related(column.target_table[:-1]):
        return None
    rows = filled_rows(scan, column)
    if len(rows) < 200 * BINS:
        return None
    x = (average_ranks(column.values[rows]) - 1) / len(rows)
    y = average_ranks(scan.target.values[rows])
    if not y.std():
        return None
    y = (y - y.mean()) / y.std()
    slope = float(np.mean(y * (x - x.mean())) / x.std()) ** 2 if x.std() else 0.0
    coarse, fine = (explained_by((x * bins).astype(int), y, None) for bins in (BINS, 3 * BINS))
    if not (coarse >= 0.02 and coarse > 4 * slope and coarse >= fine):
        return None
    reason = (
        f"Its effect is noisy and has no one direction: {BINS} bins give a held-out R² of "
        f"{coarse:.2f}, and a slope {slope:.2f}."
    )
    return propose(column, "transform", reason, Step(operation="bin"))


def rescale(columns: Sequence[Column]) -> Iterator[Proposal]:
    """For the few columns whose spread is out of all proportion to that of the rest."""
    shapes = {c: c.counts.moments.describe() for c in columns if c.counts.moments}
    spreads = {column: std for column, (_, std, _, _) in shapes.items() if 0 < std < np.inf}
    if len(spreads) < 3:
        return
    ascending = sorted(spreads.values())
    third = (len(ascending) + 1) // 3
    usual = float(np.median(ascending))
    for column, spread in spreads.items():
        wide = spread > FAR_SCALE * max(ascending[-1 - third], 1)
        if wide or spread < min(ascending[third], 1) / FAR_SCALE:
            times = number(float(f"{spread / usual if wide else usual / spread:.2g}"))
            reason = (
                f"Its spread is {times} times {'wider' if wide else 'narrower'} than is usual "
                "here, which misleads distances and penalties."
            )
            flat = shapes[column][3] < -1  # It fills its range, so the range is a sound scale.
            yield propose(
                column, "transform", reason, Step(operation="min-max" if flat else "standardise")
            )
