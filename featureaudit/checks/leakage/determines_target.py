"""A column determines the target.

Finds: a copy or a recoding of the target, a finer label of it, or a number that gives its classes
when cut at exact points. A few exceptions are allowed if they look like data errors.

Why: the target was made from this column, or the column from the target. A model that is given it
scores almost perfectly in testing and learns nothing that it can use.

Wrong when: the classes really are that far apart, and the column is measured before the outcome.

Do: drop the column. If it is known in advance, you need a rule and not a model.
"""

from collections.abc import Iterator
from functools import partial

from featureaudit.analyses.entities import FEWEST_ENTITIES
from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.strength import classes_lie_apart
from featureaudit.facts import charts
from featureaudit.facts.accusations import Cuts, accuse, accuse_by_rule, accuse_of_cuts
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent
from featureaudit.rules.cuts import NEGLIGIBLE
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import dense_codes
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
        cuts = (_cuts(sample, column, max_exceptions_at_clean_cut) for column in likely)
        yield from accuse_of_cuts(sample, filter(None, cuts), REASON)
        yield from _lookups(sample, likely, max_exceptions)
    else:
        yield from filter(None, (_fixes_the_number(sample, column) for column in likely))
    most = max(shares.values(), default=0)
    yield f"The most that one column's bins explain of the target: {percent(most)}."


def _cuts(sample: Labelled, column: Column, max_exceptions: float) -> Cuts | None:
    if not column.ordered or len(column.real[0]) <= sample.class_count:
        return None
    for contrast in sample.contrasts:
        fit = sample.cuts(sample.values(column), contrast)
        if not (fit and fit.within(max_exceptions) and fit.clean):
            continue
        whole, exact = contrast is sample.contrasts[0], fit.remaining <= NEGLIGIBLE
        if (whole or (exact and fit.gapless)) and sample.beyond_chance(fit.bits):
            # Several exceptions that lie anywhere are as good a mark of derivation as none.
            scattered = fit.errors >= 4 and fit.within(max_exceptions / 2)
            # A rule for some classes only is as sure as one for all, given many rows.
            sure = (exact or scattered) and fit.gapless and (whole or len(fit.numbers) >= MANY_ROWS)
            natural = not sure and classes_lie_apart(sample, contrast, [column])
            return Cuts([column], sample.target, contrast, fit.rule, [column], natural=natural)
    return None


def _lookups(sample: Labelled, columns: list[Column], max_exceptions: float) -> Iterator[Fact]:
    target, whole, claims = sample.target, sample.contrasts[0], {}
    for column in (column for column in columns if _has_few_levels(sample, column)):
        count = partial(whole.table, column.real[0].searchsorted, len(column.real[0]) + 1)
        if Lookup.of_table(count(sample.y, sample.values(column))[:-1]).remaining <= 0.5:
            claims[column] = count, [target, column]
    for column, table in sample.counted(claims).items():
        # Blank for one outcome and filled for the other is a mechanism with a check of its own.
        fit = Lookup.of_table(table[:-1])
        if fit.holds(max_exceptions) and sample.beyond_chance(fit.bits):
            rule = (
                f"{column.name} is {target.name} under other labels,"
                if fit.one_to_one
                else f"{column.name} gives {target.name} away: each of its {len(fit.keys)} values "
                "goes with one outcome,"
            )
            names, counts = [*map(column.show, column.real[0]), "missing"], (fit.holding, fit.rows)
            chart = charts.stacked(f"{target.name} by {column.name}", names, whole.names, table)
            yield accuse_by_rule(sample, [column], "high", rule, REASON, counts, chart)


def _has_few_levels(sample: Labelled, column: Column) -> bool:
    codes_or_labels = column.whole or not column.ordered
    most = max(MOST_LEVELS if codes_or_labels else 0, 3 * sample.class_count)
    entities = not column.ordered and column.distinct > max(column.present / 8, FEWEST_ENTITIES)
    return column.distinct <= most and not entities


def _fixes_the_number(sample: Labelled, column: Column) -> Fact | None:
    if column.ordered or column.distinct > min(MOST_LEVELS, len(sample.rows) / 5):
        return None
    groups, levels = dense_codes(sample.values(column))
    explained = explained_by(groups, sample.y)
    if explained < 0.995:
        return None
    message = (
        f"{column.name} gives {sample.target.name} away: its {levels} values explain "
        f"{percent(explained)} of the variance on held-out rows."
    )
    return accuse(sample, [column], "high", message, REASON, explained)
