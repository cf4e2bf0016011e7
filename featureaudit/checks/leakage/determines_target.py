"""A column determines the target.

Finds: a copy or a recoding of the target, a finer label of it, or a number that gives its classes
when cut at exact points. A few exceptions are allowed if they look like data errors.

Why: the target was made from this column, or the column from the target. A model that is given it
scores almost perfectly in testing and learns nothing that it can use.

Wrong when: the classes really are that far apart, and the column is measured before the outcome.

Do: drop the column. If it is known in advance, you need a rule and not a model.
"""

from functools import partial

import numpy as np

from featureaudit.analyses.entities import FEWEST_ENTITIES
from featureaudit.analyses.labelled import Contrast, Labelled
from featureaudit.analyses.strength import NATURAL_CLASSES, classes_lie_apart
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse, accuse_of_cuts, excused
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent, support
from featureaudit.rules.cuts import NEGLIGIBLE, CutRule, fit_cuts
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.binning import Binning
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab, dense_codes
from featureaudit.stats.group_means import explained_by

MOST_LEVELS = 50  # With more, a label that fixes the target is taken for a repeated entity.
MANY_ROWS = 1_000
WORTH_A_LOOK = 0.15
REASON = "It determines the target."


def run(
    scan: Scan, *, max_exceptions: float = 0.03, max_exceptions_at_clean_cut: float = 0.1
) -> Facts:
    sample = Labelled.of(scan)
    shares = {c: c.share_explained for c in scan.candidates if c.kind != "identifier"}
    likely = [column for column, share in shares.items() if share >= WORTH_A_LOOK]
    if scan.classifies:
        yield from _classes_from(sample, likely, max_exceptions, max_exceptions_at_clean_cut)
    else:
        yield from filter(None, (_fixes_the_number(sample, column) for column in likely))
    most = max(shares.values(), default=0)
    yield f"The most that one column's bins explain of the target: {percent(most)}."


def _classes_from(sample: Labelled, columns: list[Column], by_level: float, at_cut: float) -> Facts:
    target = sample.target
    cuts = {column: found for column in columns if (found := _cuts(sample, column, at_cut))}
    lookups = [column for column in columns if _may_be_a_lookup(sample, column)]
    tables = sample.scan.table.count_each(
        [(partial(_by_stretch, rule, c), [column, target]) for column, (rule, c, _) in cuts.items()]
        + [(partial(_by_level, c.real[0], target.plan.binning), [c, target]) for c in lookups]
    )
    for (column, (rule, contrast, natural)), table in zip(cuts.items(), tables, strict=False):
        fact = accuse_of_cuts(
            [column], REASON, rule, table,
            outcome=target.name, names=contrast.names, subject=column.name, show=column.show,
        )  # fmt: skip
        yield excused(fact, NATURAL_CLASSES) if natural else fact
    for column, table in zip(lookups, tables[len(cuts) :], strict=True):
        if by_levels := _by_levels(sample, column, table, by_level):
            yield by_levels


def _by_stretch(rule: CutRule, contrast: Contrast, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return rule.table(x, contrast(y), len(contrast.names))


def _by_level(levels: np.ndarray, binning: Binning, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return crosstab(np.searchsorted(levels, x), binning(y), (len(levels) + 1, binning.size))[:, :-1]


def _cuts(
    sample: Labelled, column: Column, max_exceptions: float
) -> tuple[CutRule, Contrast, bool] | None:
    """A rule, the classes that it gives, and whether they may be natural kinds."""
    if not column.ordered or len(column.real[0]) <= sample.class_count:
        return None
    values = sample.values(column)
    for contrast in sample.contrasts:
        classes = contrast(sample.y)
        rows = classes < len(contrast.names)
        fit = fit_cuts(values[rows], classes[rows])
        if not fit or len(fit.numbers) < len(values) / 4 or fit.remaining > 0.4:
            continue
        whole = contrast is sample.contrasts[0]
        # With few values, "beside the cut" is most of the table, and the levels are a better test.
        exact = fit.remaining <= NEGLIGIBLE
        if not fit.within(max_exceptions) or not (exact or (whole and column.distinct > 10)):
            continue
        if not (fit.clean and sample.beyond_chance(fit.bits)):
            continue
        # Several exceptions that lie anywhere are as good a mark of derivation as none.
        scattered = fit.errors >= 4 and fit.within(max_exceptions / 2)
        marks = sum([whole, exact or scattered, fit.gapless])
        if whole or marks == 2:
            # A rule for some classes only is as sure as one for all, given many rows.
            sure = marks + (not whole and len(fit.numbers) >= MANY_ROWS) == 3
            return fit.rule, contrast, not sure and classes_lie_apart(sample, contrast, [column])
    return None


def _may_be_a_lookup(sample: Labelled, column: Column) -> bool:
    codes_or_labels = column.whole or not column.ordered
    most = max(MOST_LEVELS if codes_or_labels else 0, 3 * sample.class_count)
    entities = not column.ordered and column.distinct > max(column.present / 8, FEWEST_ENTITIES)
    if column.distinct > most or entities:
        return False
    table = _by_level(column.real[0], sample.target.plan.binning, sample.values(column), sample.y)
    return Lookup.of_table(table[:-1]).remaining <= 0.5


def _by_levels(
    sample: Labelled, column: Column, table: np.ndarray, max_exceptions: float
) -> Fact | None:
    # Blank for one outcome and filled for the other is a mechanism with a check of its own.
    fit = Lookup.of_table(table[:-1])
    if fit.rows < table.sum() / 4 or not fit.holds(max_exceptions):
        return None
    if not sample.beyond_chance(fit.bits):
        return None
    target, levels = sample.target.name, len(fit.keys)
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
            f"{target} by {column.name}", names, sample.target.bin_names[:-1], table
        ),
    )


def _fixes_the_number(sample: Labelled, column: Column) -> Fact | None:
    if column.ordered or column.distinct > min(MOST_LEVELS, len(sample.rows) / 5):
        return None
    groups, levels = dense_codes(sample.values(column))
    explained = explained_by(groups, sample.y)
    if explained < 0.995:
        return None
    return accuse(
        [column],
        "high",
        f"{column.name} gives {sample.target.name} away: its {levels} values explain "
        f"{percent(explained)} of the variance on held-out rows.",
        REASON,
        size=explained,
        sampled=sample.sampled,
        chart=charts.by_bins(sample, column),
    )
