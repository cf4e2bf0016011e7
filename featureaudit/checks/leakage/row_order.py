"""The rows are sorted by the target.

Finds: a file whose row order follows the target.

Why: a split that takes the first or last rows gets unlike classes, and a row number added later
would give the answer away.

Wrong when: the rows are in time order and the target has a trend. That is passed over where the
table has a time column.

Do: shuffle before splitting, and never use the row number as a feature.
"""

from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.ordering import following, time_explains
from featureaudit.facts import charts
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, min_strength: float = 0.8) -> Facts:
    sample = Labelled.of(scan)
    order, target = sample.positions, sample.target
    strength, wording = following(sample, order)
    if strength >= min_strength and not time_explains(sample, order):
        yield Fact(
            severity="low",
            columns=(target.name,),
            message=f"The row order follows {target.name}: {wording}.",
            remedy="Shuffle the rows before splitting them, and never use the row number.",
            size=strength,
            sampled=sample.sampled,
            chart=charts.by_tenths(sample, "position in the file", order),
        )
    yield f"How closely the row order follows the target: {strength:.2f}."
