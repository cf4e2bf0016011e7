"""One column determines another.

Finds: A column whose value follows from another's on at least the share `agreement` of the rows:
the country from the city, or an age band from the age. Identifiers and dates, which settle
everything, are left out.

Why: The coarser column holds no new information, and the two share their importance.

Wrong when: It is no fault: the coarser column often helps a model with levels that are rare.

Do: Keep both for trees. For a linear model, or to explain a model, keep one.
"""

from collections import defaultdict

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.redundancy import rules
from featureaudit.checks.redundancy.copies import copies_of
from featureaudit.checks.redundancy.rules import Curve, Lookup
from featureaudit.checks.redundancy.screen import repeats, screen_of
from featureaudit.checks.redundancy.wording import bundled, on_rows, unreported
from featureaudit.phrasing import counted, listed
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 20
FITTED_ROWS = 10_000
MOST_PAIRS = 300
MOST_BANDS = 20
ROWS_PER_LEVEL = 20  # Fractions that recur this often belong to a place or a period.


def run(evidence: Evidence, *, agreement: float = 0.999) -> Outcome:
    kinds = ("numeric", "categorical", "boolean")
    usable = {column for column in evidence.usable if column.kind in kinds}
    # A column that was set aside for its many levels lives on in what it determines.
    sources = usable | {
        column
        for name, finding in evidence.dropped.items()
        if finding.family == "cardinality" and (column := evidence.by_name[name]).kind in kinds
    }
    sources -= {copy.spare for copy in copies_of(evidence)}
    dependent = screen_of(evidence).dependent
    pairs = unreported(evidence, (p for p in dependent if p[0] in sources and p[1] in usable))
    claims = [
        (rule, pair) for pair in pairs[:MOST_PAIRS] if (rule := _rule(evidence, *pair, agreement))
    ]
    settles: dict[Column, dict[Column, int]] = defaultdict(dict)
    for (_, (left, right)), count in zip(claims, rules.exceptions(evidence, claims), strict=True):
        if count <= _allowed(right, agreement):
            settles[left][right] = count
    findings = []
    told: set[Column] = set()
    for left in sorted(settles, key=lambda c: (-len(settles[c]), c.ordered, c.position)):
        # What settles most of a table identifies its rows, even if they repeat.
        identifies = len(settles[left]) > max(len(evidence.usable) / 2, 4)
        news = {right: count for right, count in settles[left].items() if right not in told}
        if news and left not in told and not identifies:
            findings.append(_finding(evidence, left, news))
            told.update(news)
    yield from bundled(
        findings, "columns that follow from one", "A linear model needs one of each."
    )
    yield f"{counted(len(told), 'column')} determined by another."


def _allowed(column: Column, agreement: float) -> float:
    return (1 - agreement) * rules.unusual_rows(column)


def _rule(evidence: Evidence, left: Column, right: Column, agreement: float) -> Lookup | None:
    rows = evidence.uniform(FITTED_ROWS)
    x, y = rules.both_known(left, right, rows)
    if len(x) < 30 or len(left.real[0]) < len(right.real[0]):
        return None
    rule = Lookup.of(x, y)
    has_levels = not left.ordered or left.whole or left.distinct <= left.present / ROWS_PER_LEVEL
    if has_levels and repeats(left):
        # A level seen once agrees with anything, so only its further rows are evidence.
        _, sizes = np.unique(y, return_counts=True)
        if (len(x) - len(rule.keys)) * (1 - sizes.max() / len(y)) < 15:
            return None
    else:  # A quantity settles its bands, and any other match is an accident of its ties.
        bands = len(right.real[0])
        if (
            not left.ordered
            or bands > MOST_BANDS
            or np.count_nonzero(np.diff(rule.answers)) > bands
        ):
            return None
        rule = Curve(rule.keys, rule.answers)
    broken = np.count_nonzero(rule(left.values[rows], right.values[rows]))
    return rule if broken <= _allowed(right, agreement) else None


def _finding(evidence: Evidence, left: Column, settled: dict[Column, int]) -> Finding:
    names = [column.name for column in settled]
    remedy = (
        f"Trees can use them all. For a linear model keep {left.name}, which holds all the "
        f"information, or {listed(names)} if that is detail enough."
    )
    if left.name in evidence.dropped:
        remedy = f"{left.name} is set aside, so check that {listed(names)} can't stand in for it."
    return Finding(
        severity="low",
        columns=(left.name, *names),
        message=(
            f"{left.name} determines {listed(names)} {on_rows(evidence, max(settled.values()))}."
        ),
        remedy=remedy,
    )
