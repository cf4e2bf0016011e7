"""A column determines the target.

Finds: a copy or a recoding of the target, a finer label of it, or a number that gives its classes
when cut at exact points. A few exceptions are allowed if they look like slips.

Why: the target was made from this column, or the column from the target. A model that is given it
scores almost perfectly in testing and learns nothing that it can use.

Wrong when: the classes really are that far apart, and the column is measured before the outcome.

Do: drop the column. If it is known in advance, you need a rule and not a model.
"""

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.cut_findings import cut_finding
from featureaudit.checks.leakage.cut_rules import NEGLIGIBLE, CutRule, fit_cuts
from featureaudit.checks.leakage.inquiry import Contrast, Inquiry, accuse, support
from featureaudit.checks.leakage.level_rules import LevelFit
from featureaudit.checks.leakage.repeated_entities import FEWEST_ENTITIES
from featureaudit.checks.leakage.strength import classes_lie_apart, explained_by
from featureaudit.phrasing import percent
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.counts import crosstab, dense_codes

ORDER = 10
MOST_LEVELS = 50  # With more, a label that fixes the target is taken for a repeated entity.
WORTH_A_LOOK = 0.15
REASON = "It determines the target."


def run(
    evidence: Evidence, *, max_exceptions: float = 0.03, max_exceptions_at_clean_cut: float = 0.1
) -> Outcome:
    inquiry = Inquiry.of(evidence)
    shares = {c: c.share_explained for c in inquiry.suspects if c.kind != "identifier"}
    for column in (column for column, share in shares.items() if share >= WORTH_A_LOOK):
        if not evidence.classifies:
            finding = _fixes_the_number(inquiry, column)
        else:
            finding = _by_cuts(inquiry, column, max_exceptions_at_clean_cut) or _by_levels(
                inquiry, column, max_exceptions
            )
        if finding:
            yield finding
    most = max(shares.values(), default=0)
    yield f"The most that one column's bins explain of the target: {percent(most)}."


def _by_cuts(inquiry: Inquiry, column: Column, max_exceptions: float) -> Finding | None:
    if not column.ordered or len(column.real[0]) <= inquiry.class_count:
        return None
    values = inquiry.values(column)
    for contrast in inquiry.contrasts:
        fit = fit_cuts(values, contrast(inquiry.y))
        if not fit or len(fit.numbers) < len(values) / 4 or fit.remaining > 0.4:
            continue
        whole = contrast is inquiry.contrasts[0]
        # With few values, "beside the cut" is most of the table, and the levels are a better test.
        exact = fit.remaining <= NEGLIGIBLE
        if not fit.within(max_exceptions) or not (exact or (whole and column.distinct > 10)):
            continue
        if not (fit.clean and inquiry.beyond_chance(fit.bits)):
            continue
        # Several exceptions that lie anywhere are as good a mark of derivation as none.
        scattered = fit.errors >= 4 and fit.within(max_exceptions / 2)
        marks = np.count_nonzero([whole, exact or scattered, fit.gapless])
        if marks == 3 or (
            (whole or marks == 2) and not classes_lie_apart(inquiry, contrast(inquiry.y), [column])
        ):
            return _cut_finding(inquiry, column, fit.rule, contrast)
    return None


def _cut_finding(inquiry: Inquiry, column: Column, rule: CutRule, contrast: Contrast) -> Finding:
    target, names = inquiry.target, contrast.names
    table = inquiry.evidence.count(
        [column, target], lambda x, y: rule.table(x, contrast(y), len(names))
    )
    return cut_finding(
        [column],
        REASON,
        rule,
        table,
        outcome=target.name,
        names=names,
        subject=column.name,
        show=column.show,
    )


def _by_levels(inquiry: Inquiry, column: Column, max_exceptions: float) -> Finding | None:
    codes_or_labels = column.whole or not column.ordered
    most = max(MOST_LEVELS if codes_or_labels else 0, 3 * inquiry.class_count)
    entities = not column.ordered and column.distinct > max(column.present / 8, FEWEST_ENTITIES)
    if column.distinct > most or entities:
        return None
    table = _levels_by_class(inquiry, column)
    # Blank for one outcome and filled for the other is a mechanism with a check of its own.
    fit = LevelFit.of(table[:-1])
    if fit.rows < table.sum() / 4 or not fit.holds(max_exceptions):
        return None
    if not inquiry.beyond_chance(fit.bits):
        return None
    target, levels = inquiry.target.name, len(fit.table)
    claim = (
        f"{column.name} is {target} under other labels"
        if fit.one_to_one
        else f"{column.name} gives {target} away: each of its {levels} values goes with one outcome"
    )
    names = [*map(column.show, column.real[0]), "missing"]
    return accuse(
        [column],
        "high",
        f"{claim}, {support(fit.holding, fit.rows)}.",
        REASON,
        size=fit.holding / fit.rows,
        chart=charts.stacked(
            f"{target} by {column.name}", names, inquiry.target.bin_names[:-1], table
        ),
    )


def _levels_by_class(inquiry: Inquiry, column: Column) -> np.ndarray:
    levels, binning = column.real[0], inquiry.target.plan.binning
    shape = len(levels) + 1, binning.size

    def count(values: np.ndarray, y: np.ndarray) -> np.ndarray:
        return crosstab(np.searchsorted(levels, values), binning(y), shape)[:, :-1]

    sample = count(inquiry.values(column), inquiry.y)
    if LevelFit.of(sample[:-1]).remaining > 0.5:
        return sample
    return inquiry.evidence.count([column, inquiry.target], count)


def _fixes_the_number(inquiry: Inquiry, column: Column) -> Finding | None:
    if column.ordered or column.distinct > min(MOST_LEVELS, len(inquiry.rows) / 5):
        return None
    groups, levels = dense_codes(inquiry.values(column))
    explained = explained_by(groups, inquiry.y)
    if explained < 0.995:
        return None
    return accuse(
        [column],
        "high",
        f"{column.name} gives {inquiry.target.name} away: its {levels} values explain "
        f"{percent(explained)} of the variance on held-out rows.",
        REASON,
        size=explained,
        sampled=inquiry.sampled,
        chart=charts.by_bins(inquiry, column),
    )
