"""What the score would be without some columns, from small forests on the study's folds."""

from collections.abc import Sequence

import numpy as np

from featureaudit.models.folds import Fold
from featureaudit.models.forest import grow_forest
from featureaudit.models.quiet import in_parallel
from featureaudit.models.trial import Trial
from featureaudit.ranking.standings import Standings
from featureaudit.ranking.study import FoldFit
from featureaudit.scanning.column import Column

# Six such forests a fold add about a twentieth to an audit.
ROWS, FEWEST_TREES, SHARE_OF_TREES = 1_500, 3, 0.25


def scores_without(standings: Standings, groups: Sequence[Sequence[Column]]) -> list[float]:
    """For each group; or none, if no model beats guessing.

    A small forest scores less than boosted trees, so only the share of its gain that survives is
    taken from it. Shuffling the columns would need no fit, but lets no other stand in for them.
    """
    score = standings.scores.honest
    if not (standings.selection and score and groups and len(standings.selected)):
        return []
    study = standings.selection.study
    trial, trivial = study.trial, study.trial.response.trivial
    sets = list(dict.fromkeys(map(frozenset, [(), *groups])))

    def in_fold(run: FoldFit) -> list[float]:
        kept = ([trial.columns[p] not in gone for p in run.screen.candidates] for gone in sets)
        return [_score(trial, run.matrix[:, k], run.fold) if any(k) else trivial for k in kept]

    gains = np.mean(in_parallel(in_fold, study.runs), axis=0) - trivial
    if gains[0] <= 0 or score.value <= trivial:
        return []
    scores = trivial + (score.value - trivial) * np.clip(gains / gains[0], 0, 1)
    return [float(scores[sets.index(frozenset(group))]) for group in groups]


def _score(trial: Trial, matrix: np.ndarray, fold: Fold) -> float:
    trees = max(round(SHARE_OF_TREES * trial.effort.trees(len(fold.train))), FEWEST_TREES)
    forest = grow_forest(matrix, trial.response, fold.train, trees, tree_rows=ROWS)
    return trial.score(forest, matrix, Fold(fold.train, trial.response.thinned(fold.test, ROWS)))
