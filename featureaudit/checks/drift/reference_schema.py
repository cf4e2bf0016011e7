"""The columns differ from the reference's.

Finds: Columns that only one of the two has, and columns that hold another sort of value. A target
that one side lacks is normal, and is not reported.

Why: A model that was fitted on one of the tables fails on the other, or reads it wrongly.

Wrong when: The change was planned.

Do: Restore the column or its type, or retrain without it.
"""

from collections.abc import Iterator, Sequence

from featureaudit import phrasing
from featureaudit.analyses.comparison import Comparison, comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.analyses.stakes import Stake, as_fault, review, stake_of
from featureaudit.config.settings import Severity
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan

# The other kinds depend on how many values a table happens to hold, so they fit any of these.
SORTS = {"numeric": "numbers", "categorical": "text", "text": "text", "datetime": "dates"}


def run(scan: Scan, references: Sequence[Reference]) -> Facts:
    for comparison in comparisons_of(scan, references):
        yield comparison.covered(scan.columns)
        yield from _lost_and_new(scan, comparison)
        yield from _retyped(scan, comparison)


def _lost_and_new(scan: Scan, comparison: Comparison) -> Iterator[Fact]:
    reference = comparison.reference
    known = {profile.name: profile for profile in reference.profiles}
    lost = [
        name for name, old in known.items() if name not in scan.by_name and old.role != "target"
    ]
    new = [c.name for c in scan.columns if c.name not in known and c.role != "target"]
    # Without --target, one column more on either side is most likely the target.
    unnamed = scan.target is None and reference.scan is not None and len(lost + new) == 1
    note = " That is normal if it is the target." * unnamed
    if lost:
        yield Fact(
            severity="low" if unnamed else "medium",
            columns=tuple(lost),
            message=f"This table lacks {phrasing.listed(lost)}, which {comparison.name} has.{note}",
            remedy="Restore what is lacking, or make sure that no model expects it.",
            key=f"{reference.role}: lost",
        )
    if new:
        # A test set must supply what a model is trained on; a nightly table may just have grown.
        severity: Severity = "low" if unnamed or reference.role != "reference" else "medium"
        yield Fact(
            severity=severity,
            columns=tuple(new),
            message=f"This table has {phrasing.listed(new)}, which {comparison.name} lacks.{note}",
            remedy="Train on a column only if it will be there when the model is used.",
            key=f"{reference.role}: new",
        )


def _retyped(scan: Scan, comparison: Comparison) -> Iterator[Fact]:
    for profile in comparison.reference.profiles:
        column = scan.by_name.get(profile.name)
        if column is None or column.kind_given:
            continue
        # A flag that is spelt in two new ways is still a flag.
        many = max(profile.distinct, column.distinct) > 3
        sorts = SORTS | {"boolean": "flags"} if many else SORTS
        old, new = sorts.get(profile.kind), sorts.get(column.kind)
        if old and new and old != new and {old, new} != {"flags", "numbers"}:
            change = f"holds {new} here, but {old} in {comparison.name}"
            yield Fact(
                severity=as_fault(max(stake_of(scan, column), Stake.SLIGHT)),
                columns=(column.name,),
                message=f"{column.name} {change}.",
                remedy="Look for stray text or a changed format, and give both the same type.",
                key=f"{comparison.reference.role}: type",
                proposals=review(scan, column, f"It {change}."),
            )
