"""Held-out scores of a set of columns."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from featureaudit.errors import NotRun
from featureaudit.modelling.folds import Fold, Split, respected
from featureaudit.modelling.quiet import in_parallel, load_models, quietly
from featureaudit.modelling.trial import Trial
from featureaudit.result import Score
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

NO_MODELS = "The quick depth fits no models."

# By the target's `Column`, which every copy of one scan's `Evidence` shares.
_scores: WeakKeyDictionary[Column, dict[tuple, Score]] = WeakKeyDictionary()


def held_out_score(
    evidence: Evidence, columns: Sequence[Column], split: Split = "respectful"
) -> Score:
    """The cross-validated AUC or R² of a forest on these columns.

    `NotRun` at quick depth, and when the rows are too few.
    """
    if evidence.settings.depth == "quick":
        raise NotRun(NO_MODELS)
    known = _scores.setdefault(evidence.need_target(), {})
    if not columns:
        raise NotRun("No column is left for a model to use.")
    columns = sorted(columns, key=lambda column: column.position)
    key = (tuple(column.position for column in columns), any(respected(evidence, split)))
    if key not in known:
        known[key] = _cross_validate(Trial.of(evidence, columns, split))
    return known[key]


def _cross_validate(trial: Trial) -> Score:
    def score(fold: Fold) -> float:
        return trial.fit_and_score(trial.inputs.matrix(trial.outcome, fold.train), fold)

    load_models()
    with quietly():
        return trial.summary(in_parallel(score, trial.folds.each))
