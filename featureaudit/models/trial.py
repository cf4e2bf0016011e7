"""Some columns, the target and the folds, ready for models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.config.settings import Depth
from featureaudit.models.effort import EFFORTS, Effort
from featureaudit.models.folds import Fold, Folds, Split, make_folds
from featureaudit.models.forest import Forest, grow_forest
from featureaudit.models.inputs import Inputs
from featureaudit.models.response import Response
from featureaudit.result import Score
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MANY_CLASSES = 12  # Past this, every prediction is so long that fewer rows are used.
ROUGH_ROWS, ROUGH_FOREST_ROWS, ROUGH_TREES = 2_000, 6_000, 8


@dataclass(frozen=True, eq=False)
class Trial:
    columns: tuple[Column, ...]
    rows: np.ndarray  # In the sample.
    response: Response
    folds: Folds
    effort: Effort
    inputs: Inputs

    @classmethod
    def of(
        cls, scan: Scan, columns: Sequence[Column], depth: Depth, split: Split = "declared"
    ) -> "Trial":
        """`NotRun` with no target, or when the rows make no folds."""
        effort, rows = EFFORTS[depth], cls.rows_of(scan, depth)
        response = Response.of_target(scan, rows)
        folds = make_folds(scan, rows, response, split, effort.folds)
        return cls(tuple(columns), rows, response, folds, effort, Inputs.of(columns, rows))

    @staticmethod
    def rows_of(scan: Scan, depth: Depth) -> np.ndarray:
        classes = scan.need_target().size if scan.classifies else 0
        most = EFFORTS[depth].rows / max(classes / MANY_CLASSES, 1) ** 0.6
        return scan.labelled(int(most))

    def forest(self, matrix: np.ndarray, train: np.ndarray) -> Forest:
        trees = self.effort.trees(len(train))
        return grow_forest(matrix, self.response, train, trees, tree_rows=self.effort.tree_rows)

    def score(self, forest: Forest, matrix: np.ndarray, fold: Fold) -> float:
        predicted = forest.predict(matrix[fold.test])
        return float(self.response.score(predicted, fold.test, fold.train))

    def fit_and_score(self, matrix: np.ndarray, fold: Fold) -> float:
        return self.score(self.forest(matrix, fold.train), matrix, fold)

    def rough_score(self, matrix: np.ndarray, fold: Fold) -> float:
        """With a smaller forest: enough for a few columns."""
        size = min(len(fold.train), ROUGH_ROWS)
        trees = min(ROUGH_FOREST_ROWS // size, ROUGH_TREES)
        forest = grow_forest(matrix, self.response, fold.train, trees, tree_rows=size)
        test = self.response.thinned(fold.test, ROUGH_ROWS)
        return self.score(forest, matrix, Fold(fold.train, test))

    def summary(self, scores: Sequence[float] | np.ndarray) -> Score:
        """The folds' scores as their mean and its standard error."""
        return Score(
            metric=self.response.metric,
            value=float(np.mean(scores)),
            error=float(standard_error(np.asarray(scores))),
            rows=len(self.rows),
            folds=self.folds.description,
        )


def standard_error(scores: np.ndarray) -> np.ndarray:
    """Of the mean over the first axis, which is the folds."""
    return scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
