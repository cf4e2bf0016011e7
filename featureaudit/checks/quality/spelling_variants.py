"""Spelling variants.

Finds: Labels that differ only in case, accents, spaces or stops, such as `NY`, `ny` and `N.Y.`.

Why: A model takes each spelling for a level of its own, and meets new ones after training.

Wrong when: Case carries meaning, as in `mW` and `MW`.

Do: Merge each set of spellings into its commonest.
"""

from featureaudit.analyses.stray_values import Sets, rarer_spellings, spelling_sets
from featureaudit.facts.fact import Fact, Facts, about
from featureaudit.facts.rows import flagging
from featureaudit.phrasing import counted, listed
from featureaudit.result import Step
from featureaudit.rules.flags import count_flagged
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    columns = spelling_sets(scan)
    flags = {column: rarer_spellings(column, sets) for column, sets in columns.items() if sets}
    for column, rows in zip(flags, count_flagged(scan, list(flags.values())), strict=True):
        yield flagging(_fact(column, columns[column], rows), flags[column])
    yield f"{counted(len(flags), 'column')} of {len(columns):,} with variants."


def _fact(column: Column, sets: Sets, rows: int) -> Fact:
    share = rows / column.present
    text = f"has {counted(len(sets), 'label')} in {sum(map(len, sets)):,} spellings"
    if shown := column.show.examples(sets[0]):
        spaced = len(shown) > 1 and len({"".join(label.split()) for label in shown}) == 1
        text += f", such as {listed(shown, 4)}{', which differ in their spaces' * spaced}"
    text += f"; {counted(rows, 'row has', 'rows have')} a rarer one"
    is_target = column.role == "target"
    return about(
        column,
        "high" if is_target else "medium" if share >= 0.01 else "low",
        text + ", and each counts as a class of its own" * is_target,
        "have spelling variants",
        "Merge each label's spellings into the commonest.",
        "transform",
        Step(operation="merge-spellings"),
        sampled=not column.counted_exactly,
        size=share,
    )
