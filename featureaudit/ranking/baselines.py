"""Ordinary models on all the features and on the selected: what is there to beat?"""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from featureaudit.models.folds import Fold
from featureaudit.models.learners import BOOSTED, LINEAR
from featureaudit.models.quiet import in_parallel
from featureaudit.models.response import Response
from featureaudit.ranking.selection import Selection
from featureaudit.ranking.study import FoldFit, Study
from featureaudit.ranking.tree_rules import pruned_tree
from featureaudit.result import Exhibit, Grid
from featureaudit.stats.pairwise import standardised

MOST_CELLS = 1_000_000  # Of training data, for one model.
FEWEST_ROWS = 1_000


def exhibit(selection: Selection) -> Exhibit:
    study, curve = selection.study, selection.curve
    trial, response = study.trial, study.trial.response
    sizes = {"all": len(trial.columns)} | ({"selected": selection.size} if selection.size else {})
    by_fold = {"Trivial predictor": np.full((len(study.runs), len(sizes)), response.trivial)}
    if trial.effort.costly:
        found = in_parallel(lambda run: _score_models(study, run, list(sizes.values())), study.runs)
        by_fold |= {name: np.array([each[name] for each in found]) for name in found[0]}
    by_fold["Forest"] = curve.scores[:, [curve.sizes.index(size) for size in sizes.values()]]
    scores = {name: table.mean(axis=0).tolist() for name, table in by_fold.items()}
    for name, learner in (("Linear model", LINEAR), ("Boosting", selection.boosting)):
        scores[name] = [selection.first(learner, size).value for size in sizes.values()]
    note = "The trivial predictor gives every row the same answer. No model is tuned."
    if selection.boosting is not BOOSTED:
        note += " Boosting has smaller trees here than for the score, to keep comparisons steady."
    if not trial.effort.costly:
        note += " A deep audit adds nearest neighbours, a pruned tree and naive Bayes."
    grid = Grid(
        title=f"Held-out {response.metric}",
        header=("Model", *(f"{label.capitalize()} ({size:,})" for label, size in sizes.items())),
        rows=tuple((name, *(f"{score:.3f}" for score in row)) for name, row in scores.items()),
    )
    return Exhibit(
        key="baselines",
        section="ranking",
        title="Baselines",
        text=(note,),
        tables=(grid,),
        figures={
            f"{name}: {label}": score
            for name, row in scores.items()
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
            for name, fit in _models(trial.response, len(fold.train)).items():
                model = fit(matrix[fold.train], trial.response.values[fold.train])
                predicted = _predict(model, matrix[fold.test], trial.response)
                score = trial.response.score(predicted, fold.test, run.fold.train)
                scores.setdefault(name, []).append(float(score))
    return scores


def _models(response: Response, rows: int) -> dict[str, Callable[..., Any]]:
    """Each model's way of fitting. Naive Bayes needs classes."""
    from sklearn import naive_bayes, neighbors

    near = {"n_neighbors": int(np.clip(rows**0.5 / 2, 1, 25)), "algorithm": "brute"}
    if not response.classes:
        return {
            "Nearest neighbours": neighbors.KNeighborsRegressor(**near).fit,
            "Pruned tree": lambda matrix, truth: pruned_tree(matrix, truth, classifies=False),
        }
    return {
        "Nearest neighbours": neighbors.KNeighborsClassifier(**near).fit,
        "Pruned tree": lambda matrix, truth: pruned_tree(matrix, truth, classifies=True),
        "Naive Bayes": naive_bayes.GaussianNB(var_smoothing=0.01).fit,
    }


def _predict(model: Any, matrix: np.ndarray, response: Response) -> np.ndarray:
    if not response.classes:
        return model.predict(matrix)
    shares = np.zeros((len(matrix), response.classes))
    shares[:, model.classes_] = np.nan_to_num(model.predict_proba(matrix))
    return shares if response.multiclass else shares[:, 1]
