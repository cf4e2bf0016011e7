"""A column's unit differs from the reference's.

Finds: A column whose values are those of the reference times a power of ten, or times a well-known
factor such as 60 or 2.54, or converted between Celsius, Fahrenheit and kelvin.

Why: A model that was fitted on one of the tables is badly wrong on the other, and gives no error.

Wrong when: The quantity itself grew by such a factor, and its spread with it.

Do: Convert one table to the other's unit, and fix the source.
"""

from collections.abc import Sequence

from featureaudit.analyses.comparison import comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.facts.drift.comparison_charts import side_by_side
from featureaudit.facts.drift.severity import importance_of, review, unit_severity
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, references: Sequence[Reference]) -> Facts:
    for comparison in comparisons_of(scan, references):
        yield comparison.covered([p for p in comparison.comparable if p.column.ordered])
        for pair in comparison.comparable:
            if pair.unit is None:
                continue
            column = pair.column
            change = f"has changed unit ({pair.unit.name}) against {comparison.name}"
            shown = pair.show.examples(side.percentiles[50] for side in (pair.old, pair.new))
            medians = ": its median was {} and is {}".format(*shown) if len({*shown}) > 1 else ""
            severity = unit_severity(pair.unit, importance_of(scan, column))
            yield Fact(
                severity=severity,
                columns=(column.name,),
                message=f"{column.name} {change}{medians}.",
                remedy=f"Confirm the unit. To match {comparison.name}, {pair.unit.undoing}.",
                chart=side_by_side(comparison, pair),
                key=comparison.reference.role,
                proposals=review(scan, column, severity, f"It {change}."),
            )
