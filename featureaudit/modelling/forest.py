"""A quick forest: scikit-learn's trees, without the per-tree checks that cost more than growth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featureaudit.modelling.outcome import Outcome

MOST_TRIED = 12  # Columns tried at each split.


@dataclass(frozen=True, eq=False)
class Forest:
    trees: list[Any]  # scikit-learn's `Tree` structures.
    leaves: list[np.ndarray]  # Each tree's prediction at each node.

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        """One number a row, or a share for each class; what `Outcome.score` takes."""
        matrix = np.ascontiguousarray(matrix, np.float32)
        total = self.leaves[0][self.trees[0].apply(matrix)]
        for tree, leaves in zip(self.trees[1:], self.leaves[1:], strict=True):
            total += leaves[tree.apply(matrix)]
        return total / len(self.trees)

    def importances(self) -> np.ndarray:
        """Trees × columns: the impurity that each column's splits remove."""
        return np.array([tree.compute_feature_importances(normalize=False) for tree in self.trees])


def grow_forest(
    matrix: np.ndarray, outcome: Outcome, rows: np.ndarray, trees: int = 16, seed: int = 0
) -> Forest:
    """Extremely randomised trees (Geurts et al., 2006) on those `rows` of the matrix."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

    inputs, truth = np.asfortranarray(matrix[rows], np.float32), outcome.values[rows]
    width = inputs.shape[1]
    # Squared error on 0 and 1 is the Gini impurity, and the regressor has less overhead.
    model = (ExtraTreeClassifier if outcome.multiclass else ExtraTreeRegressor)(
        max_features=min(width, max(3, width // 2), MOST_TRIED),
        min_samples_leaf=max(round(len(rows) ** 0.5 / 10), 2),
        random_state=np.random.RandomState(seed),
    )
    seen = np.unique(truth) if outcome.multiclass else None
    grown, leaves = [], []
    with config_context(skip_parameter_validation=True):
        for _ in range(trees):
            tree = model.fit(inputs, truth, check_input=False).tree_
            grown.append(tree)
            leaves.append(_predictions(tree, seen, outcome.classes))
    return Forest(grown, leaves)


def _predictions(tree: Any, seen: np.ndarray | None, classes: int) -> np.ndarray:
    if seen is None:
        return tree.value[:, 0, 0].astype(np.float32)
    shares = np.zeros((tree.node_count, classes), np.float32)
    shares[:, seen] = tree.value[:, 0]
    return shares
