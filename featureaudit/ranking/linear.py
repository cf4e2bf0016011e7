"""The weights of penalised linear models."""

from collections.abc import Callable
from typing import Any

import numpy as np

from featureaudit.ranking.study import FoldFit, Study
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method
from featureaudit.stats.pairwise import standardised

LASSO = Method(
    key="lasso",
    title="Lasso",
    family="embedded",
    description="The size of the feature's weight in a linear model of standardised ranks, under "
    "a penalty that sets the weights of noise and of spare copies to 0.",
)
RIDGE = Method(
    key="ridge",
    title="Ridge",
    family="embedded",
    description="The size of the feature's weight in a linear model of standardised ranks, under "
    "a penalty that shares weight among correlated features.",
)
CONTRASTS = 6


def lasso_vote(study: Study) -> Vote:
    from sklearn.linear_model import Lasso

    def model(rows: int, width: int) -> Any:
        # Half the largest correlation that noise is expected to reach.
        penalty = np.sqrt(2 * np.log(width + 1) / rows) / 2
        return Lasso(penalty, precompute=True, fit_intercept=False, tol=1e-3, random_state=0)

    return _weights(study, LASSO, model)


def ridge_vote(study: Study) -> Vote:
    from sklearn.linear_model import Ridge

    return _weights(study, RIDGE, lambda rows, width: Ridge(rows / 20 + width, fit_intercept=False))


def _weights(study: Study, method: Method, model: Callable[[int, int], Any]) -> Vote:
    response = study.trial.response

    def weights(run: FoldFit, seed: int) -> np.ndarray:
        rows = response.thinned(run.fold.train, study.trial.effort.tree_rows)
        matrix = standardised(run.matrix.T.take(rows, axis=1).T).astype(float)
        fitted = model(*matrix.shape).fit(matrix, response.contrasts(rows, CONTRASTS, seed).T)
        return np.sqrt((fitted.coef_.reshape(-1, matrix.shape[1]) ** 2).mean(axis=0))

    return Vote.of_folds(method, study.in_each_fold(weights), study.rows_seen)
