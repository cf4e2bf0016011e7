"""A column's unit differs from the reference's.

Finds: A column whose values are those of the reference times a power of ten, or times a well-known
factor such as 60 or 2.54, or converted between Celsius, Fahrenheit and kelvin.

Why: A model that was fitted on one of the tables is badly wrong on the other, and gives no error.

Wrong when: The quantity itself grew by such a factor, and its spread with it.

Do: Convert one table to the other's unit, and fix the source.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.drift.comparison import comparisons_of
from featureaudit.checks.drift.comparison_charts import side_by_side
from featureaudit.checks.drift.stakes import review, stake_of, unit_severity
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence

ORDER = 41


def run(evidence: Evidence) -> Outcome:
    for comparison in comparisons_of(evidence):
        yield comparison.covered([p for p in comparison.comparable if p.column.ordered])
        for pair in comparison.comparable:
            if pair.unit is None:
                continue
            column = pair.column
            change = f"has changed unit ({pair.unit.name}) against {comparison.name}"
            old, new = (column.show(side.percentiles[50]) for side in (pair.old, pair.new))
            medians = "" if pair.hidden or old == new else f": its median was {old} and is {new}"
            yield Finding(
                severity=unit_severity(pair.unit, stake_of(evidence, column)),
                columns=(column.name,),
                message=f"{column.name} {change}{medians}.",
                remedy=f"Confirm the unit. To match {comparison.name}, {pair.unit.undoing}.",
                chart=side_by_side(comparison, pair),
                key=comparison.reference.role,
                proposals=review(evidence, column, f"It {change}."),
            )
