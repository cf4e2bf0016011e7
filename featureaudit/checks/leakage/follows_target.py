"""The target determines a column.

Finds: a column that is the indicator of one class, a coarser label of the target, or a numeric
target cut into bands.

Why: the column was computed from the target. It gives away part of the answer, and will not exist
when the model is used.

Wrong when: the column is a trait that defines a class, as feathers do birds. Where several other
columns nearly follow the target too, the classes look like natural kinds and the finding is low.

Do: drop the column.
"""

import numpy as np

from featureaudit.analyses.labelled import Contrast, Labelled
from featureaudit.facts.accusations import (
    Cuts,
    accuse_by_rule,
    accuse_of_cuts,
    excused,
    searched,
)
from featureaudit.facts.fact import Facts
from featureaudit.rules.cuts import MOST_CLASSES, fit_cuts
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.information import gain_ratio

REASON = "It is computed from the target."
MANY_TRAITS = 3
TRAITS = "Several other columns nearly follow the target too, as the traits of natural kinds do."


def run(scan: Scan, *, max_exceptions: float = 0.03) -> Facts:
    sample = Labelled.of(scan)
    likely = [
        column
        for column in scan.candidates
        if column.distinct <= MOST_CLASSES and gain_ratio(column.target_table) > 0.2
    ]
    if scan.classifies:
        yield from _coarser_labels(sample, likely, max_exceptions)
    else:
        bands = (_bands(sample, column, max_exceptions) for column in likely)
        yield from accuse_of_cuts(sample, filter(None, bands), REASON)
    yield searched(scan.candidates)


def _coarser_labels(sample: Labelled, columns: list[Column], max_exceptions: float) -> Facts:
    fits = {c: Lookup.of_table(c.target_table[:-1].T) for c in columns if c.distinct < c.size}
    rules = {c: fit for c, fit in fits.items() if fit.holds(max_exceptions)}
    traits = sum(fit.remaining <= 0.5 for fit in fits.values()) - len(rules)
    for column, fit in rules.items():
        if sample.beyond_chance(fit.bits):
            rule, counts = f"{_wording(sample, column)},", (fit.holding, fit.rows)
            fact = accuse_by_rule(sample, [column], "high", rule, REASON, counts)
            yield excused(fact, TRAITS) if traits >= MANY_TRAITS else fact


def _wording(sample: Labelled, column: Column) -> str:
    target, table = sample.target, column.target_table[:-1]
    given = table.argmax(axis=0)
    alone = np.flatnonzero(np.bincount(given) == 1)
    if len(set(given)) == 2 and len(alone):
        level = alone[-1]
        outcome = target.bin_names[int(np.flatnonzero(given == level)[0])]
        return f"{column.name} is {column.bin_names[level]} exactly when {target.name} is {outcome}"
    return f"{column.name} is a coarser label of {target.name}: each class has one value of it"


def _bands(sample: Labelled, column: Column, max_exceptions: float) -> Cuts | None:
    levels, values = column.real[0], sample.values(column)
    filled = ~np.isnan(values)
    fit = fit_cuts(sample.y[filled], np.searchsorted(levels, values[filled]))
    if not fit or fit.error_share > 2 * max_exceptions or fit.remaining > 0.3 or not fit.clean:
        return None
    # A target that falls into clusters may honestly do so because of this column.
    if not (sample.beyond_chance(fit.bits) and fit.gapless):
        return None
    bands = Contrast([*map(column.show, levels)], levels.searchsorted, np.arange(len(levels) + 1))
    return Cuts([column], column, bands, fit.rule, [sample.target])
