"""The columns differ from the reference's.

Finds: Columns that only one of the two has, and columns that hold another sort of value. A target
that one side lacks is normal, and is not reported.

Why: A model that was fitted on one of the tables fails on the other, or reads it wrongly.

Wrong when: The change was planned.

Do: Restore the column or its type, or retrain without it.
"""

from collections.abc import Iterator

from featureaudit import phrasing
from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.drift.comparison import Comparison, comparisons_of
from featureaudit.checks.drift.stakes import Stake, as_fault, review, stake_of
from featureaudit.config.settings import Severity
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence

ORDER = 40
# The other kinds depend on how many values a table happens to hold, so they fit any of these.
SORTS = {"numeric": "numbers", "categorical": "text", "text": "text", "datetime": "dates"}


def run(evidence: Evidence) -> Outcome:
    for comparison in comparisons_of(evidence):
        yield comparison.covered(evidence.columns)
        yield from _lost_and_new(evidence, comparison)
        yield from _retyped(evidence, comparison)


def _lost_and_new(evidence: Evidence, comparison: Comparison) -> Iterator[Finding]:
    reference = comparison.reference
    known = {profile.name: profile for profile in reference.profiles}
    ignored = {*evidence.by_name, *evidence.settings.reading.exclude}
    lost = [name for name, old in known.items() if name not in ignored and old.role != "target"]
    new = [c.name for c in evidence.columns if c.name not in known and c.role != "target"]
    # Without --target, one column more on either side is most likely the target.
    unnamed = evidence.target is None and reference.evidence is not None and len(lost + new) == 1
    note = " That is normal if it is the target." * unnamed
    if lost:
        yield Finding(
            severity="low" if unnamed else "medium",
            columns=tuple(lost),
            message=f"This table lacks {phrasing.listed(lost)}, which {comparison.name} has.{note}",
            remedy="Restore what is lacking, or make sure that no model expects it.",
            key=f"{reference.role}: lost",
        )
    if new:
        # A test set must supply what a model is trained on; a nightly table may just have grown.
        severity: Severity = "low" if unnamed or reference.role != "reference" else "medium"
        yield Finding(
            severity=severity,
            columns=tuple(new),
            message=f"This table has {phrasing.listed(new)}, which {comparison.name} lacks.{note}",
            remedy="Train on a column only if it will be there when the model is used.",
            key=f"{reference.role}: new",
        )


def _retyped(evidence: Evidence, comparison: Comparison) -> Iterator[Finding]:
    for profile in comparison.reference.profiles:
        column = evidence.by_name.get(profile.name)
        if column is None or column.name in evidence.settings.reading.kinds:
            continue
        # A flag that is spelt in two new ways is still a flag.
        many = max(profile.distinct, column.distinct) > 3
        sorts = SORTS | {"boolean": "flags"} if many else SORTS
        old, new = sorts.get(profile.kind), sorts.get(column.kind)
        if old and new and old != new and {old, new} != {"flags", "numbers"}:
            change = f"holds {new} here, but {old} in {comparison.name}"
            yield Finding(
                severity=as_fault(max(stake_of(evidence, column), Stake.SLIGHT)),
                columns=(column.name,),
                message=f"{column.name} {change}.",
                remedy="Look for stray text or a changed format, and give both the same type.",
                key=f"{comparison.reference.role}: type",
                proposals=review(evidence, column, f"It {change}."),
            )
