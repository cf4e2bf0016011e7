"""Held-out scores of a set of columns."""

from collections.abc import Sequence
from typing import get_args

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
