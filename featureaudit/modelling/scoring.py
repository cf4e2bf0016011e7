"""Held-out scores of a set of columns."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.result import Score
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

Split = Literal["respectful", "random"]  # The first follows `--time` and `--group`.


def held_out_score(
    evidence: Evidence, columns: Sequence[Column], split: Split = "respectful"
) -> Score:
    """The cross-validated AUC or R² of a model on these columns. `NotRun` at quick depth."""
    if evidence.settings.depth == "quick":
        raise NotRun("The quick depth fits no models.")
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
    from sklearn.model_selection import cross_val_score

    target, rows = evidence.need_target(), evidence.labelled(2_000)
    matrix = np.column_stack([column.codes[rows] for column in columns])
    if evidence.classifies:
        model, y, metric = ExtraTreesClassifier(20, random_state=0), target.codes, "roc_auc_ovr"
    else:
        model, y, metric = ExtraTreesRegressor(20, random_state=0), target.values, "r2"
    scores = cross_val_score(model, matrix, y[rows], cv=3, scoring=metric)
    return Score(
        metric="AUC" if evidence.classifies else "R²",
        value=float(scores.mean()),
        error=float(scores.std() / np.sqrt(2)),
        rows=len(rows),
        folds="3 random folds",
    )
