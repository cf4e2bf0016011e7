"""Held-out scores of a set of columns."""

from collections.abc import Sequence
from typing import get_args

from featureaudit.errors import NotRun
from featureaudit.models.folds import Fold, Split, respected
from featureaudit.models.quiet import in_parallel, load_models, quietly
from featureaudit.models.trial import Trial
from featureaudit.result import Score
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

NO_MODELS = "The quick depth fits no models."


def held_out_score(
    evidence: Evidence, columns: Sequence[Column], split: Split = "respectful"
) -> Score:
    """The cross-validated AUC or R² of a forest on these columns.

    `NotRun` at quick depth, and when the rows are too few.
    """
    if evidence.settings.depth == "quick":
        raise NotRun(NO_MODELS)
    evidence.need_target()
    if not columns:
        raise NotRun("No column is left for a model to use.")
    in_order = tuple(sorted(columns, key=lambda column: column.position))
    # Splits that follow the same columns make the same folds, so one fit serves them all.
    followed = respected(evidence, split)
    split = next(each for each in get_args(Split) if respected(evidence, each) == followed)
    return evidence.once(_cross_validate, in_order, split)


def _cross_validate(evidence: Evidence, columns: Sequence[Column], split: Split) -> Score:
    trial = Trial.of(evidence, columns, split)

    def score(fold: Fold) -> float:
        return trial.fit_and_score(trial.inputs.matrix(trial.outcome, fold.train), fold)

    load_models()
    with quietly():
        return trial.summary(in_parallel(score, trial.folds.each))
