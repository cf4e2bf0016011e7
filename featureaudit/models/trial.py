"""Some columns, the target and the folds, ready for models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featureaudit.models.effort import Effort
from featureaudit.models.folds import Fold, Folds
from featureaudit.models.forest import Forest, grow_forest
from featureaudit.models.inputs import Inputs
from featureaudit.models.response import Response
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MANY_CLASSES = 12  # Past this, every prediction is so long that fewer rows are used.
ROUGH_ROWS, ROUGH_FOREST_ROWS, ROUGH_TREES = 2_000, 6_000, 8
ENOUGH_TESTED = 12_000  # Rows × trees per round. Further folds would barely change a score.


@dataclass(frozen=True, eq=False)
class Trial:
    scan: Scan
    columns: tuple[Column, ...]
    rows: np.ndarray  # In the sample.
    response: Response
    folds: Folds
    effort: Effort
    inputs: Inputs

    @cached_property
    def weights(self) -> np.ndarray | None:
        """The user's, with a mean of 1."""
        if self.scan.weight is None:
            return None
        given = self.scan.weight.raw[self.rows]
        return given / given.mean()

    @cached_property
    def scoring_weights(self) -> np.ndarray:
        """The user's, times those that undo the topping up of rare classes."""
        return self.scan.weights(self.rows) * (1 if self.weights is None else self.weights)

    @cached_property
    def scored_folds(self) -> tuple[Fold, ...]:
        """The folds that boosted trees are fitted on."""
        folds = self.folds.each
        trees = self.response.classes if self.response.multiclass else 1
        enough = -(-ENOUGH_TESTED // (trees * len(folds[0].test)))
        return folds[: enough if self.folds.times is None else 2]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {column.name: place for place, column in enumerate(self.columns)}

    def places(self, columns: Sequence[Column]) -> tuple[int, ...]:
        """In this trial's own order. The columns may be those of any view of the table."""
        return tuple(sorted(self._places[column.name] for column in columns))

    def narrowed(self, columns: Sequence[Column]) -> "Trial":
        """Some of the columns and the effort's number of rows, in the same folds."""
        kept = self.response.thinned(np.arange(len(self.rows)), self.effort.rows)
        return replace(
            self,
            columns=tuple(columns),
            rows=self.rows[kept],
            response=replace(self.response, values=self.response.values[kept]),
            folds=self.folds.among(kept),
            inputs=self.inputs.narrowed([self._places[c.name] for c in columns], kept),
        )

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


def standard_error(scores: np.ndarray) -> np.ndarray:
    """Of the mean over the first axis, which is the folds."""
    return scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
