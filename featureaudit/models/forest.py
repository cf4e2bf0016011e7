"""A quick forest: scikit-learn's trees, without the per-tree checks that cost more than growth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featureaudit.models.response import Response

FEW_ROWS = 1_500  # Below this, trees gain more from differing than from choosing well.
USUALLY_TRIED = 10  # Columns tried at each split.
MOST_TRIED, MOST_TRIED_CELLS = 500, 300_000
# A split is the best of several, so it counts towards importance only past this multiple of chance.
LUCK = 4


@dataclass(frozen=True, eq=False)
class Forest:
    trees: list[Any]  # scikit-learn's `Tree` structures.
    leaves: list[np.ndarray]  # Each tree's prediction at each node.
    importances: np.ndarray  # The share of the outcome's variance that each column's splits remove.

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        """One number a row, or a share for each class; what `Outcome.score` takes."""
        matrix = np.ascontiguousarray(matrix, np.float32)
        total = self.leaves[0][self.trees[0].apply(matrix)]
        for tree, leaves in zip(self.trees[1:], self.leaves[1:], strict=True):
            total += leaves[tree.apply(matrix)]
        return total / len(self.trees)


def grow_forest(
    matrix: np.ndarray,
    response: Response,
    rows: np.ndarray,
    trees: int = 16,
    seed: int = 0,
    tree_rows: int | None = None,
    smallest_split: int | None = None,
) -> Forest:
    """Extremely randomised trees (Geurts et al., 2006), each on `tree_rows` of those `rows`."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

    width, size = matrix.shape[1], min(tree_rows or len(rows), len(rows))
    # Squared error on 0 and 1 is the Gini impurity, and the regressor has less overhead.
    model = (ExtraTreeClassifier if response.multiclass else ExtraTreeRegressor)(
        max_features=_columns_tried(size, width),
        min_samples_split=smallest_split or _smallest_split(size, width, response.classes),
        min_samples_leaf=max(round(size**0.5 / 20), 1),
        random_state=np.random.RandomState(seed),
    )
    columns = matrix.T.astype(np.float32, copy=False)
    grown, values = [], []
    with config_context(skip_parameter_validation=True):
        for draw in response.draws(rows, size, trees, seed):
            inputs, truth = columns.take(draw, axis=1).T, response.values[draw]
            for _ in range(trees if size == len(rows) else 1):
                grown.append(model.fit(inputs, truth, check_input=False).tree_)
                values.append(_node_values(model, response))
    return _shrunk(grown, np.concatenate(values), width)


def _smallest_split(rows: int, width: int, classes: int) -> int:
    """Trees on one or two columns are much alike, so averaging them smooths little.

    A class tells less per row than a number, so its smallest splits are noise; and with many
    classes, each node costs more.
    """
    for_classes = max(min(classes, rows // 30), rows // 250) if classes else 0
    return max(round(1.5 * rows**0.5 / width**2), for_classes, 2)


def _columns_tried(rows: int, width: int) -> int:
    usual = min(width, USUALLY_TRIED, max(width // 2, 3) if rows < FEW_ROWS else width)
    # In a wide table, a few would seldom include a useful one.
    return max(usual, min(width // 8, MOST_TRIED, MOST_TRIED_CELLS // rows))


def _node_values(model: Any, response: Response) -> np.ndarray:
    values = model.tree_.value[:, 0].astype(np.float32)
    if not response.multiclass or values.shape[1] == response.classes:
        return values
    shares = np.zeros((len(values), response.classes), np.float32)
    shares[:, model.classes_] = values
    return shares


def _shrunk(trees: list[Any], values: np.ndarray, width: int) -> Forest:
    """Scale each split's step by the part of its gain that chance does not explain.

    So a handful of deep trees neither overfits one noisy column nor blurs a sharp rule.
    """
    sizes = np.array([tree.node_count for tree in trees])
    starts = sizes.cumsum() - sizes
    left, right, column, impurity, rows = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("children_left", "children_right", "feature", "impurity", "n_node_samples")
    )
    splits = np.flatnonzero(left >= 0)
    left, right = (side[splits] + np.repeat(starts, sizes)[splits] for side in (left, right))
    squares = impurity * rows
    remaining = squares[left] + squares[right]
    gain = np.maximum(squares[splits] - remaining, 1e-12)
    chance = squares[splits] / (rows[splits] - 1)
    kept = np.maximum(1 - chance / gain, 0).astype(np.float32)[:, None]

    # One more node, worth nothing, stands above the roots.
    above = np.full(len(values) + 1, len(values))
    steps = np.vstack([values, np.zeros_like(values[:1])])
    for side in (left, right):
        above[side] = splits
        steps[side] = (values[side] - values[splits]) * kept
    for _ in range(max(tree.max_depth for tree in trees).bit_length()):
        steps += steps.take(above, axis=0)  # Each round doubles the length of path summed.
        above = above[above]
    totals = steps[:-1] if values.shape[1] > 1 else steps[:-1, 0]
    earned = np.bincount(column[splits], np.maximum(gain - LUCK * chance, 0), width)
    return Forest(trees, np.split(totals, starts[1:]), earned / (squares[starts].sum() or 1.0))
