"""Ordinary models on all the features and on the selected: what is there to beat?"""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from featureaudit.models.folds import Fold
from featureaudit.models.quiet import in_parallel
from featureaudit.models.response import Response
from featureaudit.models.trial import MANY_CLASSES
from featureaudit.ranking.curve import SizeCurve
from featureaudit.ranking.study import FoldFit, Study
from featureaudit.ranking.tree_rules import pruned_tree
from featureaudit.result import Exhibit, Grid
from featureaudit.stats.pairwise import standardised

MOST_CELLS = 1_000_000  # Of training data, for one model.
FEWEST_ROWS = 1_000


def exhibit(study: Study, curve: SizeCurve) -> Exhibit:
    trial, response = study.trial, study.trial.response
    sizes = {"all": len(trial.columns)} | ({"selected": curve.chosen} if curve.chosen else {})
    folds = len(study.runs)
    scores = {"Trivial predictor": np.full((folds, len(sizes)), response.trivial)}
    if trial.effort.costly:
        found = in_parallel(lambda run: _score_models(study, run, list(sizes.values())), study.runs)
        scores |= {name: np.array([each[name] for each in found]) for name in found[0]}
    scores["Forest"] = curve.scores[:, [curve.sizes.index(size) for size in sizes.values()]]
    summaries = {name: [trial.summary(each) for each in table.T] for name, table in scores.items()}
    note = (
        "The trivial predictor gives every row the same answer. No model is tuned."
        if trial.effort.costly
        else "The trivial predictor gives every row the same answer. A deep audit adds nearest "
        "neighbours, a pruned tree, naive Bayes, a linear model and boosting."
    )
    grid = Grid(
        title=f"Held-out {response.metric} ± one standard error",
        header=("Model", *(f"{label.capitalize()} ({size:,})" for label, size in sizes.items())),
        rows=tuple(
            (name, *(f"{score.value:.3f} ± {score.error:.3f}" for score in row))
            for name, row in summaries.items()
        ),
    )
    return Exhibit(
        key="baselines",
        section="ranking",
        title="Baselines",
        text=(note,),
        tables=(grid,),
        figures={
            f"{name}: {label}": score.value
            for name, row in summaries.items()
            for label, score in zip(sizes, row, strict=True)
        },
    )


def _score_models(study: Study, run: FoldFit, sizes: list[int]) -> dict[str, list[float]]:
    trial, scores = study.trial, dict[str, list[float]]()
    most = min(max(MOST_CELLS // len(trial.columns), FEWEST_ROWS), trial.effort.tree_rows)
    fold = Fold(trial.response.thinned(run.fold.train, most), run.fold.test)
    with threadpool_limits(1, "openmp"):  # This limit holds for one thread only.
        for size in sizes:
            matrix = trial.inputs.matrix(trial.response, run.fold.train, np.sort(run.order[:size]))
            matrix = standardised(matrix)
            for name, fit in _models(trial.response, len(fold.train), size).items():
                model = fit(matrix[fold.train], trial.response.values[fold.train])
                predicted = _predict(model, matrix[fold.test], trial.response)
                score = trial.response.score(predicted, fold.test, run.fold.train)
                scores.setdefault(name, []).append(float(score))
    return scores


def _models(response: Response, rows: int, width: int) -> dict[str, Callable[..., Any]]:
    """Each model's way of fitting. Naive Bayes needs classes."""
    from sklearn import ensemble, linear_model, naive_bayes, neighbors

    near = {"n_neighbors": int(np.clip(rows**0.5 / 2, 1, 25)), "algorithm": "brute"}
    boosted = {
        "max_iter": 100 if response.classes <= MANY_CLASSES else 10,
        "max_leaf_nodes": 16,
        "max_bins": 63,
        "min_samples_leaf": int(np.clip(rows // 20, 1, 20)),
        "l2_regularization": 1.0,
        "early_stopping": False,
        "random_state": 0,
    }
    if not response.classes:
        return {
            "Nearest neighbours": neighbors.KNeighborsRegressor(**near).fit,
            "Pruned tree": lambda matrix, truth: pruned_tree(matrix, truth, classifies=False),
            "Linear model": linear_model.Ridge(width).fit,
            "Boosting": ensemble.HistGradientBoostingRegressor(**boosted).fit,
        }
    return {
        "Nearest neighbours": neighbors.KNeighborsClassifier(**near).fit,
        "Pruned tree": lambda matrix, truth: pruned_tree(matrix, truth, classifies=True),
        "Naive Bayes": naive_bayes.GaussianNB(var_smoothing=0.01).fit,
        "Linear model": linear_model.LogisticRegression(C=0.3).fit,
        "Boosting": ensemble.HistGradientBoostingClassifier(**boosted).fit,
    }


def _predict(model: Any, matrix: np.ndarray, response: Response) -> np.ndarray:
    if not response.classes:
        return model.predict(matrix)
    shares = np.zeros((len(matrix), response.classes))
    shares[:, model.classes_] = np.nan_to_num(model.predict_proba(matrix))
    return shares if response.multiclass else shares[:, 1]
