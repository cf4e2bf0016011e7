"""The target determines a column.

Finds: a column that is the indicator of one class, a coarser label of the target, or a numeric
target cut into bands.

Why: the column was computed from the target. It gives away part of the answer, and will not exist
when the model is used.

Wrong when: the column is a trait that defines a class, as feathers do birds. Where several other
columns nearly follow the target too, the classes look like natural kinds and nothing is reported.

Do: drop the column.
"""

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.cut_findings import cut_finding
from featureaudit.checks.leakage.cut_rules import MOST_CLASSES, fit_cuts
from featureaudit.checks.leakage.inquiry import Inquiry, accuse, searched, support
from featureaudit.checks.leakage.level_rules import LevelFit
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.information import gain_ratio

ORDER = 14
REASON = "It is computed from the target."
MANY_TRAITS = 3


def run(evidence: Evidence, *, max_exceptions: float = 0.03) -> Outcome:
    inquiry = Inquiry.of(evidence)
    likely = [
        column
        for column in inquiry.suspects
        if column.distinct <= MOST_CLASSES and gain_ratio(column.target_table) > 0.2
    ]
    if evidence.classifies:
        yield from _coarser_labels(inquiry, likely, max_exceptions)
    else:
        yield from filter(None, (_bands(inquiry, column, max_exceptions) for column in likely))
    yield searched(inquiry.suspects)


def _coarser_labels(inquiry: Inquiry, columns: list[Column], max_exceptions: float) -> Outcome:
    fits = {c: LevelFit.of(c.target_table[:-1].T) for c in columns if c.distinct < c.size}
    rules = {c: fit for c, fit in fits.items() if fit.holds(max_exceptions)}
    if sum(fit.remaining <= 0.5 for fit in fits.values()) - len(rules) >= MANY_TRAITS:
        return
    for column, fit in rules.items():
        if inquiry.beyond_chance(fit.bits):
            yield accuse(
                [column],
                "high",
                f"{_wording(inquiry, column)}, {support(fit.holding, fit.rows)}.",
                REASON,
                size=fit.holding / fit.rows,
                chart=charts.by_bins(inquiry, column),
            )


def _wording(inquiry: Inquiry, column: Column) -> str:
    target, table = inquiry.target, column.target_table[:-1]
    given = table.argmax(axis=0)
    alone = np.flatnonzero(np.bincount(given) == 1)
    if len(set(given)) == 2 and len(alone):
        level = alone[-1]
        outcome = target.bin_names[int(np.flatnonzero(given == level)[0])]
        return f"{column.name} is {column.bin_names[level]} exactly when {target.name} is {outcome}"
    return f"{column.name} is a coarser label of {target.name}: each class has one value of it"


def _bands(inquiry: Inquiry, column: Column, max_exceptions: float) -> Finding | None:
    levels, target = column.real[0], inquiry.target
    values = inquiry.values(column)
    filled = ~np.isnan(values)
    fit = fit_cuts(inquiry.y[filled], np.searchsorted(levels, values[filled]))
    if not fit or fit.error_share > 2 * max_exceptions or fit.remaining > 0.3 or not fit.clean:
        return None
    # A target that falls into clusters may honestly do so because of this column.
    if not (inquiry.beyond_chance(fit.bits) and fit.gapless):
        return None
    rule, size = fit.rule, len(levels)
    table = inquiry.evidence.count(
        [target, column], lambda y, x: rule.table(y, levels.searchsorted(np.asarray(x)), size)
    )
    names = [column.show(level) for level in levels]
    return cut_finding(
        [column],
        REASON,
        rule,
        table,
        outcome=column.name,
        names=names,
        subject=target.name,
        show=target.show,
    )
