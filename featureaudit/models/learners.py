"""The two kinds of model that users go on to fit: boosted trees, and a linear one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from featureaudit.models.folds import Fold
from featureaudit.models.inputs import MISSING
from featureaudit.models.trial import MANY_CLASSES, Trial

DEFAULT_ROUNDS, DEFAULT_RATE = 100, 0.1  # LightGBM's.
# Large steps overfit few rows, or few events. Past this many, fewer and larger ones do as well.
PLENTY = 6_000
ROWS_PER_LEAF = 250
MOST_LEVELS = 100  # Labels with more enter by the target's mean, and not as categories.
FINELY_BINNED = 25  # With more columns than this, each gets a quarter of the bins.


@dataclass(frozen=True, eq=False)
class Fit:
    predicted: np.ndarray  # For the fold's held-out rows, as `Response.score` takes them.
    importances: np.ndarray


@dataclass(frozen=True)
class Learner:
    fit: Callable[[Trial, np.ndarray, Fold, Sequence[int]], Fit]  # The last: the columns' places.
    most_columns: int  # It is given the most promising ones.


def _effective_rows(trial: Trial, fold: Fold) -> int:
    """A rare class teaches no more than twice its own rows would in a balanced table."""
    rows, response = len(fold.train), trial.response
    commonest = np.bincount(response.values[fold.train]).max() if response.classes else 0
    return min(2 * (rows - int(commonest)), rows)


def _default_steps(trial: Trial, rows: int) -> dict[str, float]:
    """LightGBM's defaults, in fewer and larger steps if the rows allow."""
    rounds = int(
        np.clip(DEFAULT_ROUNDS * PLENTY / rows, trial.effort.boosting_rounds, DEFAULT_ROUNDS)
    )
    return {
        "num_iterations": rounds,
        "learning_rate": DEFAULT_RATE * DEFAULT_ROUNDS / rounds,
        "lambda_l2": float(rounds < DEFAULT_ROUNDS),  # Large steps overshoot in small leaves.
    }


def _cautious_steps(trial: Trial, rows: int) -> dict[str, float]:
    leaves = int(np.clip(rows / ROWS_PER_LEAF, 6, 31))
    return {"num_iterations": 40, "learning_rate": 0.2, "lambda_l2": 2.0, "num_leaves": leaves}


def _boost(
    steps: Callable[[Trial, int], dict[str, float]],
    trial: Trial,
    matrix: np.ndarray,
    fold: Fold,
    places: Sequence[int],
) -> Fit:
    import lightgbm

    response, truth = trial.response, trial.response.values[fold.train]
    if response.classes > MANY_CLASSES:  # Boosting would grow a tree per class in each round.
        forest = trial.forest(matrix, fold.train)
        return Fit(forest.predict(matrix[fold.test]), forest.importances)
    fine = len(trial.columns) <= FINELY_BINNED and steps is _default_steps
    options: dict[str, Any] = steps(trial, _effective_rows(trial, fold)) | {
        "objective": "binary" if response.classes else "regression",
        "max_bin": 255 if fine else 63,
        "min_data_in_leaf": int(np.clip(len(truth) // 8, 2, 20)),
        "bin_construct_sample_cnt": 10_000,
        "force_col_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "verbose": -1,
    }
    if response.multiclass:
        options |= {"objective": "multiclass", "num_class": response.classes}
        options["num_iterations"] //= 2
    matrix = np.where(matrix == MISSING, np.nan, matrix)
    labels = {at: trial.inputs.labels[p] for at, p in enumerate(places) if p in trial.inputs.labels}
    native = [at for at, codes in labels.items() if codes.max() < MOST_LEVELS]
    for at in native:
        matrix[:, at] = labels[at]
    weights = None if trial.weights is None else trial.weights[fold.train]
    data = lightgbm.Dataset(matrix[fold.train], truth, weight=weights, categorical_feature=native)
    model = lightgbm.train(options, data, keep_training_booster=True)
    predicted = np.asarray(model.predict(matrix[fold.test], num_threads=1))
    return Fit(predicted, model.feature_importance("gain"))


def _ridge(trial: Trial, matrix: np.ndarray, fold: Fold, _: Sequence[int]) -> Fit:
    """With the penalty that suits many small effects, judged from their plain sum."""
    response, seen = trial.response, matrix[fold.train]
    truth = response.values[fold.train]
    outcomes = truth[:, None] == np.arange(response.classes) if response.multiclass else truth
    middle, scale = seen.mean(axis=0), np.maximum(seen.std(axis=0), 1e-3)
    seen, rows = (seen - middle) / scale, len(truth)
    usual = outcomes.mean(axis=0)
    links = seen.T @ (outcomes - usual).astype(np.float32)
    signal = (links**2).sum() / rows**2 / outcomes.var(axis=0).sum() - len(middle) / rows
    share = np.clip(signal, 0.02, 0.8)
    penalty = len(middle) * (1 - share) / share * np.eye(len(middle))
    slopes = np.linalg.solve(seen.T @ seen + penalty, links)
    sizes = (slopes.reshape(len(middle), -1) ** 2).sum(axis=1)
    return Fit((matrix[fold.test] - middle) / scale @ slopes + usual, sizes)


BOOSTED = Learner(partial(_boost, _default_steps), most_columns=100)
_CAUTIOUS = Learner(partial(_boost, _cautious_steps), most_columns=100)
LINEAR = Learner(_ridge, most_columns=1_000)


def boosting_to_compare(trial: Trial) -> Learner:
    """On few rows the defaults overfit, so much that even a column of noise can seem to help."""
    plenty = _effective_rows(trial, trial.folds.each[0]) >= 2 * PLENTY
    return BOOSTED if plenty else _CAUTIOUS
