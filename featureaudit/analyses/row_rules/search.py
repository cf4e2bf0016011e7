"""Counts the proposed rules on every row, and gives each faulty cell to one of them."""

from dataclasses import dataclass

import numpy as np

from featureaudit.analyses import stray_values
from featureaudit.analyses.row_rules import (
    bounds,
    formats,
    formulas,
    gaps,
    lookups,
    orders,
    spellings,
)
from featureaudit.analyses.row_rules.candidate import Candidate
from featureaudit.config.settings import Rule
from featureaudit.rules.conditions import Condition
from featureaudit.rules.flags import Flag, count_flagged, sample_rows, where_broken
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

# The more specific account first: a negative quantity also spoils its total, and a typo its lookup.
KINDS = {
    "bounds": bounds.candidates,
    "spellings": spellings.candidates,
    "formats": formats.candidates,
    "formulas": formulas.candidates,
    "gaps": gaps.candidates,
    "orders": orders.candidates,
    "lookups": lookups.candidates,
}
MOST_OFFERED = 60
MOST_LEVELS = 50
MOST_CAUSES = 100
FEWEST_EXPLAINED = 5


@dataclass(frozen=True, eq=False)
class Broken:
    rule: Candidate
    flag: Flag  # Without the cells that an earlier rule accounts for.
    rows: int
    told_elsewhere: int
    subgroup: tuple[Column, float] | None  # A level of another column that holds the exceptions.


@analysis
def _proposed(scan: Scan) -> list[tuple[str, Candidate]]:
    with np.errstate(all="ignore"):  # `init` may be the first to ask, outside any check.
        return [(kind, rule) for kind, propose in KINDS.items() for rule in propose(scan)]


@analysis
def broken_rules(scan: Scan, stated: tuple[Rule, ...]) -> dict[str, list[Broken]]:
    """By kind, less the cells that a check of one column or a `stated` rule reports."""
    proposed = [(kind, rule, rule.flag) for kind, rule in _proposed(scan) if rule.worth_counting]
    counts = count_flagged(scan, [flag for _, _, flag in proposed])
    order = list(KINDS)
    ranked = sorted(zip(proposed, counts, strict=True), key=lambda p: (order.index(p[0][0]), -p[1]))
    own = (where_broken(Condition.of(rule.sql, scan.table.source.fields)) for rule in stated)
    told = [({scan.columns[at] for at in flag.reads}, flag) for flag in own]
    broken = []
    for (kind, rule, flag), count in ranked:
        if count:
            about = set(rule.columns if rule.sql else rule.columns[:1])
            valued = () if kind == "gaps" else about  # An odd value is a value all the same.
            earlier = [flag for column in valued for flag in stray_values.flags_of(scan, column)]
            earlier += [other for columns, other in told if columns & about]
            told.append((about, flag))
            broken.append((kind, rule, flag.without(earlier), count, bool(earlier)))
    recounts = iter(count_flagged(scan, [flag for _, _, flag, _, less in broken if less]))
    found: dict[str, list[Broken]] = {kind: [] for kind in KINDS}
    sample = sample_rows(scan) if broken else None
    for kind, rule, flag, count, less in broken:
        rows = next(recounts) if less else count
        # One wrong number breaks many orders, each on a slightly different set of rows.
        if sample and rows > (count / 2 if kind == "orders" else 0):
            subgroup = _subgroup(scan, rule, flag(sample))
            found[kind].append(Broken(rule, flag, rows, count - rows, subgroup))
    return found


def proposed_of(scan: Scan, kind: str) -> int:
    return sum(each == kind for each, _ in _proposed(scan))


def _subgroup(scan: Scan, rule: Candidate, flagged: np.ndarray) -> tuple[Column, float] | None:
    """Errors are scattered. If one level of a column has them, they are its way: as refunds are."""
    rows = np.count_nonzero(flagged)
    others = [c for c in scan.columns if 1 < c.distinct <= MOST_LEVELS and c is not rule.columns[0]]
    for column in others[:MOST_CAUSES] if rows >= FEWEST_EXPLAINED else ():
        values = column.values[scan.uniform()]
        levels, counts = np.unique(values[flagged], return_counts=True)
        level, inside = levels[counts.argmax()], counts.max()
        if inside >= 0.8 * rows and inside >= 0.5 * np.count_nonzero(values == level) > 0:
            return column, float(level)
    return None


def rules_that_hold(scan: Scan) -> list[tuple[str, int]]:
    """Those that SQL can state without a withheld value, and the rows that break each as stated.

    A rule of the user's sees placeholders, so it may break more rows than the learned one did.
    """
    rules = [rule for _, rule in _proposed(scan) if rule.sql and rule.quotable]
    # Bounds are many and plain, so they come last.
    rules = sorted(rules, key=lambda rule: not (rule.worth_counting or len(rule.columns) > 1))
    rules = [rule for rule in rules if not rule.columns[0].show.redacted][:MOST_OFFERED]
    counts = count_flagged(scan, [where_broken(rule.condition) for rule in rules])
    return [(rule.sql, count) for rule, count in zip(rules, counts, strict=True)]
