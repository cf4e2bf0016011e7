"""Held-out scores of a set of columns."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.modelling.folds import Fold, Folds, Split, make_folds, respected
from featureaudit.modelling.forest import grow_forest
from featureaudit.modelling.inputs import Inputs
from featureaudit.modelling.outcome import Outcome
from featureaudit.modelling.quiet import quietly
from featureaudit.result import Score
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

# By the target's `Column`, which every copy of one scan's `Evidence` shares.
_scores: WeakKeyDictionary[Column, dict[tuple, Score]] = WeakKeyDictionary()


def held_out_score(
    evidence: Evidence, columns: Sequence[Column], split: Split = "respectful"
) -> Score:
    """The cross-validated AUC or R² of a forest on these columns.

    `NotRun` at quick depth, and when the rows are too few.
    """
    if evidence.settings.depth == "quick":
        raise NotRun("The quick depth fits no models.")
    known = _scores.setdefault(evidence.need_target(), {})
    if not columns:
        raise NotRun("No column is left for a model to use.")
    columns = sorted(columns, key=lambda column: column.position)
    key = (tuple(column.position for column in columns), any(respected(evidence, split)))
    if key not in known:
        known[key] = _cross_validate(evidence, columns, split)
    return known[key]


def summarise(scores: Sequence[float] | np.ndarray, outcome: Outcome, folds: Folds) -> Score:
    """The folds' scores as their mean and its standard error."""
    return Score(
        metric=outcome.metric,
        value=float(np.mean(scores)),
        error=float(np.std(scores, ddof=1) / np.sqrt(len(scores))),
        rows=len(outcome.values),
        folds=folds.description,
    )


def _cross_validate(evidence: Evidence, columns: Sequence[Column], split: Split) -> Score:
    rows = evidence.labelled(6_000)
    outcome = Outcome.of_target(evidence, rows)
    folds = make_folds(evidence, rows, outcome, split)
    inputs = Inputs.of(columns, rows)

    def score(fold: Fold) -> float:
        matrix = inputs.matrix(outcome, fold.train)
        forest = grow_forest(matrix, outcome, outcome.thinned(fold.train, 2_000), trees=12)
        return float(outcome.score(forest.predict(matrix[fold.test]), fold.test, fold.train))

    with quietly():
        return summarise([score(fold) for fold in folds.each], outcome, folds)
