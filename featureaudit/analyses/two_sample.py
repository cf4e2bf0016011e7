"""A classifier two-sample test: whether a forest can tell the table's rows from a reference's."""

from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.comparison import Comparison
from featureaudit.config.settings import Depth
from featureaudit.models.folds import split_rows
from featureaudit.models.forest import grow_forest
from featureaudit.models.inputs import Inputs
from featureaudit.models.quiet import quietly
from featureaudit.models.response import Response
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


@analysis
def two_sample_test(scan: Scan, comparison: Comparison, depth: Depth) -> TwoSampleTest | None:
    other = comparison.reference.scan
    pairs = [pair for pair in comparison.comparable if pair.column.role == "feature"]
    if other is None or depth == "quick" or not pairs or min(scan.drawn, other.drawn) < FEWEST_ROWS:
        return None
    columns = [pair.column for pair in sorted(pairs, key=lambda pair: -pair.shift)[:MOST_COLUMNS]]
    with quietly():
        return _test(columns, other, min(scan.drawn, other.drawn, MOST_ROWS))


def _test(columns: list[Column], other: Scan, each: int) -> TwoSampleTest:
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
