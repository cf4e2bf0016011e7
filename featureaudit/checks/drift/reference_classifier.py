"""A model can tell the table from the reference.

Finds: A forest that tells held-out rows of the two tables apart, and the columns that it needs for
that. It also sees a change in how columns go together, which no single column shows.

Why: If the rows can be told apart, a score on one table says little about the other.

Wrong when: The tables cover different seasons, or different people with many rows each.

Do: Look at the named columns. Leave out one that only marks the batch.
"""

from collections.abc import Sequence

from featureaudit import phrasing
from featureaudit.analyses.comparison import Comparison, comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.analyses.two_sample import FEWEST_ROWS, TwoSampleTest, two_sample_test
from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.facts.fact import Fact, Facts
from featureaudit.result import Plot, Series
from featureaudit.scanning.scan import Scan


def run(
    scan: Scan,
    references: Sequence[Reference],
    depth: Depth,
    *,
    smallest: float = 0.6,
    serious: float = 0.7,
) -> Facts:
    tests = {each: two_sample_test(scan, each, depth) for each in comparisons_of(scan, references)}
    if not any(tests.values()):
        raise NotRun(
            f"It needs two tables of {FEWEST_ROWS} rows or more, and more than quick depth."
        )
    for comparison, test in tests.items():
        if test is None:
            continue
        yield f"AUC {test.auc:.2f} against {comparison.name}."
        if test.auc >= max(smallest, 0.5 + 3.5 * test.error):
            yield _fact(comparison, test, serious)


def _fact(comparison: Comparison, test: TwoSampleTest, serious: float) -> Fact:
    role, largest = comparison.reference.role, max(test.losses.values())
    names = [name for name, loss in test.losses.items() if loss >= largest / 5]
    return Fact(
        severity="medium" if test.auc >= serious else "low",
        columns=tuple(names),
        message=(
            f"A model tells this table's rows from those of {comparison.name} with an AUC of "
            f"{test.auc:.2f}, where 0.5 is chance. It goes by {phrasing.listed(names)}."
        ),
        remedy="See how they differ, alone and together. Drop one that only marks a batch.",
        chart=Plot(
            title="What tells the tables apart",
            series=(Series(name="AUC lost", style="bar", y=tuple(test.losses.values())),),
            categories=tuple(test.losses),
            y_label="AUC lost when the column is shuffled",
            horizontal=True,
        ),
        sampled=True,
        key=role,
        size=round(test.auc - 0.5, 3),
    )
