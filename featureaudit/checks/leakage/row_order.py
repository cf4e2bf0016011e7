"""The rows are sorted by the target.

Finds: a file whose row order follows the target.

Why: a split that takes the first or last rows gets unlike classes, and a row number added later
would give the answer away.

Wrong when: the rows are in time order and the target has a trend. That is passed over where the
table has a time column.

Do: shuffle before splitting, and never use the row number as a feature.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage.inquiry import Inquiry
from featureaudit.checks.leakage.ordering import by_tenths, following, time_explains
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence

ORDER = 85


def run(evidence: Evidence, *, min_strength: float = 0.8) -> Outcome:
    inquiry = Inquiry.of(evidence)
    order = evidence.positions[inquiry.rows].astype(float)
    found, target = following(inquiry, order), inquiry.target
    if found.strength >= min_strength and not time_explains(inquiry, order):
        yield Finding(
            severity="low",
            columns=(target.name,),
            message=f"The row order follows {target.name}: {found.wording}.",
            remedy="Shuffle the rows before splitting them, and never use the row number.",
            size=found.strength,
            sampled=inquiry.sampled,
            chart=by_tenths(inquiry, "position in the file", order),
        )
    yield f"How closely the row order follows the target: {found.strength:.2f}."
