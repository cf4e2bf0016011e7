"""Held-out scores of a set of columns."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.models.folds import Fold, Split, respected
from featureaudit.models.quiet import in_parallel, load_models, quietly
from featureaudit.models.trial import Trial
from featureaudit.result import Score
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

NO_MODELS = "The quick depth fits no models."


def held_out_score(
    scan: Scan, columns: Sequence[Column], depth: Depth, split: Split = "declared"
) -> Score:
    """The cross-validated AUC or R² of a forest on these columns.

    `NotRun` at quick depth, and when the rows are too few.
    """
    if depth == "quick":
        raise NotRun(NO_MODELS)
    scan.need_target()
    if not columns:
        raise NotRun("No column is left for a model to use.")
    in_order = tuple(sorted(columns, key=lambda column: column.position))
    # Splits that follow the same columns make the same folds, so one fit serves them all.
    followed = respected(scan, split)
    split = next(each for each in get_args(Split) if respected(scan, each) == followed)
    return _cross_validate(scan, in_order, depth, split)


@analysis
def _cross_validate(scan: Scan, columns: Sequence[Column], depth: Depth, split: Split) -> Score:
    trial = Trial.of(scan, columns, depth, split)

    def score(fold: Fold) -> float:
        return trial.fit_and_score(trial.inputs.matrix(trial.response, fold.train), fold)

    load_models()
    with quietly():
        return trial.summary(in_parallel(score, trial.folds.each))


def scores_by_level(
    scan: Scan, columns: Sequence[Column], depth: Depth, levels: np.ndarray
) -> dict[int, Score]:
    """One model's held-out score within each level. `levels` numbers every row of the sample.

    A level is left out if too few of its rows were held out. `NotRun` as for `held_out_score`.
    """
    if depth == "quick" or not columns:
        raise NotRun(NO_MODELS if columns else "No column is left for a model to use.")
    trial = Trial.of(scan, columns, depth)
    found: dict[int, list[float]] = {}
    load_models()
    with quietly():
        for fold in trial.folds.each:
            matrix = trial.inputs.matrix(trial.response, fold.train)
            forest, tested = trial.forest(matrix, fold.train), levels[trial.rows[fold.test]]
            for level in np.unique(tested).tolist():
                if trial.response.varies(test := fold.test[tested == level]):
                    score = trial.score(forest, matrix, Fold(fold.train, test))
                    found.setdefault(level, []).append(score)
    return {level: trial.summary(scores) for level, scores in found.items() if len(scores) > 1}
