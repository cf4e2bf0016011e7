"""The columns differ from the reference's.

Finds: Columns that only one of the two has, and columns that hold another sort of value. A target
that one side lacks is normal, and is not reported.

Why: A model that was fitted on one of the tables fails on the other, or reads it wrongly.

Wrong when: The change was planned.

Do: Restore the column or its type, or retrain without it.
"""

from collections.abc import Iterator, Sequence

from featureaudit.analyses.comparison import (
    Comparison,
    comparisons_of,
)
from featureaudit.analyses.references import Reference
from featureaudit.facts.drift.identity import also_listed
from featureaudit.facts.drift.severity import (
    as_fault,
    importance_of,
    review,
)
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
    # A test set must supply what a model is trained on; a nightly table may just have grown.
    grown = reference.role != "reference"
    for side, names, verbs, remedy in (
        ("lost", lost, ("lacks", "has"), "Restore it, or make sure that no model expects it."),
        (
            "new",
            new,
            ("has", "lacks"),
            "Train on it only if it will be there in use.",
        ),
    ):
        facts = [
            Fact(
                severity="low" if unnamed or (grown and side == "new") else "medium",
                columns=(name,),
                message=f"This table {verbs[0]} {name}, which {comparison.name} {verbs[1]}.{note}",
                remedy=remedy,
                key=f"{reference.role}: {side}",
                group=f"{side} against {comparison.name}",
            )
            for name in names
        ]
        yield from also_listed("drift/reference-schema", facts)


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
            severity = as_fault(importance_of(scan, column))
            yield Fact(
                severity=severity,
                columns=(column.name,),
                message=f"{column.name} {change}.",
                remedy="Look for stray text or a changed format, and give both the same type.",
                key=f"{comparison.reference.role}: type",
                proposals=review(scan, column, severity, f"It {change}."),
            )
