"""A model can tell the table from the reference.

Finds: A forest that tells held-out rows of the two tables apart, and the columns that it needs for
that. It also sees a change in how columns go together, which no single column shows.

Why: If the rows can be told apart, a score on one table says little about the other.

Wrong when: The tables cover different seasons, or different people with many rows each.

Do: Look at the named columns. Leave out one that only marks the batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.comparison import Comparison, Pair, comparisons_of
from featureaudit.analyses.references import Reference
from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.facts.fact import Fact, Facts
from featureaudit.models.folds import split_rows
from featureaudit.models.forest import grow_forest
from featureaudit.models.inputs import Inputs
from featureaudit.models.quiet import quietly
from featureaudit.models.response import Response
from featureaudit.result import Plot, Series
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

FEWEST_ROWS, MOST_ROWS = 30, 3_000  # Of each table.
MOST_COLUMNS, MOST_SHUFFLED = 200, 8


@dataclass(frozen=True)
class TwoSampleTest:
    auc: float
    error: float  # Its standard error if the tables are alike.
    losses: dict[str, float]  # The AUC that is lost when a column is shuffled; largest first.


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
            yield _finding(scan, comparison, test, serious)


def two_sample_test(scan: Scan, comparison: Comparison, depth: Depth) -> TwoSampleTest | None:
    return _test_if_possible(scan, comparison, depth)


@analysis
def _test_if_possible(scan: Scan, comparison: Comparison, depth: Depth) -> TwoSampleTest | None:
    other = comparison.reference.scan
    pairs = [pair for pair in comparison.comparable if pair.column.role == "feature"]
    if other is None or depth == "quick" or not pairs:
        return None
    if min(scan.drawn, other.drawn) < FEWEST_ROWS:
        return None
    pairs = sorted(pairs, key=lambda pair: -pair.shift)[:MOST_COLUMNS]
    with quietly():
        return _test(pairs, other, min(scan.drawn, other.drawn, MOST_ROWS))


def _test(pairs: list[Pair], other: Scan, each: int) -> TwoSampleTest:
    columns = [pair.column for pair in pairs]
    values = [_stacked(column, other.by_name[column.name], each) for column in columns]
    inputs = Inputs.of_arrays(values, [column.ordered for column in columns])
    response = Response.of_classes(np.repeat([0, 1], each))
    random, scores, losses = np.random.default_rng(0), [], np.zeros(len(columns))
    for fold in split_rows(response, 2):
        matrix = inputs.matrix(response, fold.train)
        forest, held = grow_forest(matrix, response, fold.train, trees=24), matrix[fold.test]
        scores.append(float(response.score(forest.predict(held), fold.test, fold.train)))
        for place in np.argsort(-forest.importances, kind="stable")[:MOST_SHUFFLED]:
            shuffled = held.copy()
            shuffled[:, place] = random.permutation(held[:, place])
            losses[place] += scores[-1] - response.score(
                forest.predict(shuffled), fold.test, fold.train
            )
    order = np.argsort(-losses, kind="stable")[:MOST_SHUFFLED]
    by_name = {columns[place].name: max(float(losses[place]) / 2, 0.0) for place in order}
    return TwoSampleTest(float(np.mean(scores)), float(np.sqrt(1 / (4 * each))), by_name)


def _stacked(column: Column, other: Column, each: int) -> np.ndarray:
    """The reference's rows, with their labels numbered as the table's are; then the table's."""
    old = other.values[:each]
    if not column.ordered:
        places = {label: place for place, label in enumerate(column.labels)}
        new = [places.get(label, len(places) + i) for i, label in enumerate(other.labels)]
        old = np.append(new, np.nan)[np.nan_to_num(old, nan=-1).astype(int)]
    return np.concatenate([old, column.values[:each]])


def _finding(scan: Scan, comparison: Comparison, test: TwoSampleTest, serious: float) -> Fact:
    role, largest = comparison.reference.role, max(test.losses.values())
    names = [name for name, loss in test.losses.items() if loss >= largest / 5]
    said = {p.column.name for p in comparison.comparable if p.unit or p.shift >= 0.2}
    news = test.auc >= serious and not said & set(names)
    return Fact(
        severity="medium" if news else "low",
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
