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
from featureaudit.analyses.comparison import ColumnComparison, comparisons_of
from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.references import Reference
from featureaudit.facts.drift.comparison_charts import side_by_side
from featureaudit.facts.drift.identity import also_listed
from featureaudit.facts.drift.severity import SERIOUS, by_size, importance_of, review, weighed
from featureaudit.facts.drift.timeline_charts import MOST_CHARTS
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
        sizes = {p: weighed(p.column, p.shift) for p in comparison.comparable if not p.unit}
        pairs = sorted((p for p in sizes if sizes[p] >= smallest), key=lambda pair: -sizes[pair])
        # Stored ids stand for two lists: the shifts that matter to a model, and the others.
        unused = {c for c in scan.features if c.varies} - {*model_inputs(scan)} if pairs else ()
        pressing, minor = list[Fact](), list[Fact]()
        for pair in pairs:
            column, name = pair.column, comparison.name
            severity = by_size(sizes[pair], serious, importance_of(scan, column))
            facts = minor if severity == "low" or column in unused else pressing
            fact = Fact(
                severity=severity,
                columns=(column.name,),
                message=f"{column.name} is distributed differently than in {name}{_example(pair)}.",
                remedy="Find out whether the population or the measurement changed. Retrain if it "
                "is real.",
                chart=side_by_side(comparison, pair) if len(facts) < MOST_CHARTS else None,
                key=comparison.reference.role,
                size=round(pair.shift, 3),
                proposals=review(scan, column, severity, f"It has shifted against {name}."),
                group=f"shift against {name}",
            )
            facts.append(fact)
        for facts in (pressing, minor):
            yield from also_listed("drift/reference-shift", facts)


def _example(pair: ColumnComparison) -> str:
    if pair.by_level:
        labels, counts = pair.bins
        old, new = shares_of(counts).round(3)
        most = int(abs(new - old).round(2).argmax()) if len(labels) > 2 else -1
        was, now = phrasing.percent(old[most]), phrasing.percent(new[most])
        level = "one withheld value" if labels[most] is None else f"“{labels[most]}”"
        return f": it was {level} on {was} of the rows, and is on {now}"
    was, now = (
        " to ".join(pair.show.examples(s.percentiles[[10, 90]])) for s in (pair.old, pair.new)
    )
    return was and f": its middle 80% ran from {was}, and runs from {now}"
