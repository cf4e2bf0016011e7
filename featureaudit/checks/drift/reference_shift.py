"""Columns are distributed differently in the reference.

Finds: Columns whose values differ from the reference's by more than chance, and by enough to
matter. Identifiers, dates, counters and parts of the calendar are left out: they always move on.

Why: What a model learns from one of the tables may not hold in the other.

Wrong when: The two cover different seasons, or the rows come in clusters, so that there are fewer
independent ones than it seems.

Do: Find out whether the population or the measurement changed. Retrain, or reweight.
"""

from collections.abc import Sequence

from featureaudit import phrasing
from featureaudit.analyses.comparison import Comparison, Pair, comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.analyses.stakes import SERIOUS, by_size, review, stake_of, weighed
from featureaudit.config.settings import Severity
from featureaudit.facts.drift.comparison_charts import distance_table, side_by_side
from featureaudit.facts.drift.reporting import MOST_LISTED
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan
from featureaudit.stats.distances import shares_of


def run(
    scan: Scan, references: Sequence[Reference], *, smallest: float = 0.25, serious: float = SERIOUS
) -> Facts:
    for comparison in comparisons_of(scan, references):
        yield comparison.covered(comparison.comparable)
        if comparison.withheld:
            yield f"It does not hold the values of {phrasing.listed(comparison.withheld)}."
        graded: dict[Severity, list[Pair]] = {}
        for pair in sorted(comparison.comparable, key=lambda p: -weighed(p.column, p.shift)):
            size = weighed(pair.column, pair.shift)
            if size >= smallest and not pair.unit:
                severity = by_size(size, serious, stake_of(scan, pair.column))
                graded.setdefault(severity, []).append(pair)
        for severity, pairs in graded.items():
            yield _finding(scan, comparison, pairs, severity)


def _finding(scan: Scan, comparison: Comparison, pairs: list[Pair], severity: Severity) -> Fact:
    names, lead = [pair.column.name for pair in pairs], pairs[0]
    verb = "is" if len(names) == 1 else "are"
    return Fact(
        severity=severity,
        columns=tuple(names),
        message=(
            f"{phrasing.listed(names)} {verb} distributed differently than in {comparison.name}"
            f"{_example(lead)}."
        ),
        remedy="Find out whether the population or the measurement changed. Retrain if it is real.",
        tables=(distance_table(pairs[:MOST_LISTED]),),
        chart=side_by_side(comparison, lead),
        key=comparison.reference.role,
        size=round(lead.shift, 3),
        proposals=tuple(
            proposal
            for pair in (pairs if severity != "low" else ())
            for proposal in review(scan, pair.column, f"It has shifted against {comparison.name}.")
        ),
    )


def _example(pair: Pair) -> str:
    name, show = pair.column.name, pair.column.show
    if pair.hidden:
        return ""
    if pair.by_level:
        labels, counts = pair.bins
        old, new = shares_of(counts).round(3)
        most = int(abs(new - old).round(2).argmax()) if len(labels) > 2 else -1
        was, now = phrasing.percent(old[most]), phrasing.percent(new[most])
        return f": {name} was “{labels[most]}” on {was} of the rows, and is on {now}"
    was, now = (" to ".join(map(show, s.percentiles[[10, 90]])) for s in (pair.old, pair.new))
    return f": the middle 80% of {name} ran from {was}, and runs from {now}"
