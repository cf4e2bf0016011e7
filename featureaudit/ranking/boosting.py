"""Importance in gradient-boosted trees."""

import numpy as np

from featureaudit.ranking.study import FoldFit, Study
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method

METHOD = Method(
    key="boosting",
    title="Gradient boosting",
    family="embedded",
    description="The squared error that the feature's splits remove in gradient-boosted trees, "
    "with the best scaled to 100.",
)
CONTRASTS = 3
COLUMNS_TRIED = 10
ROWS_PER_ROUND = 800


def vote(study: Study) -> Vote:
    from sklearn.ensemble import GradientBoostingRegressor

    response, effort = study.trial.response, study.trial.effort

    def importances(run: FoldFit, seed: int) -> np.ndarray:
        rows = response.thinned(run.fold.train, effort.tree_rows)
        contrasts, matrix = response.contrasts(rows, CONTRASTS, seed), run.matrix[rows]
        model = GradientBoostingRegressor(
            n_estimators=effort.boosting_rounds // len(contrasts),
            learning_rate=min(4.5 / effort.boosting_rounds, 0.3),
            subsample=min(ROWS_PER_ROUND / len(rows), 0.7),
            max_features=min(COLUMNS_TRIED, matrix.shape[1]),
            min_samples_leaf=int(np.clip(len(rows) // 30, 1, 15)),
            random_state=seed,
        )
        return np.mean([model.fit(matrix, y).feature_importances_ for y in contrasts], axis=0)

    return Vote.of_folds(METHOD, study.in_each_fold(importances), study.rows_seen, scaled=True)
