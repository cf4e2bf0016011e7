"""The whole selection, run on each fold's training rows and once more on all the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from featureaudit.models.folds import Fold
from featureaudit.models.forest import Forest
from featureaudit.models.quiet import in_parallel
from featureaudit.models.screen import Screening, screen
from featureaudit.models.trial import Trial
from featureaudit.ranking.elimination import Importances, eliminate


@dataclass(frozen=True, eq=False)
class FoldFit:
    """Everything here but `scores` was learnt from the fold's training rows alone."""

    fold: Fold
    screen: Screening
    matrix: np.ndarray  # Every row × the screen's candidates.
    forest: Forest  # On those.
    order: np.ndarray  # Of every column; the first so many are the set of that size.
    importances: Importances
    scores: dict[int, float]  # Held out, by the size of the set.

    def columns(self, places: np.ndarray | list[int]) -> np.ndarray:
        """Every row × some of the candidates."""
        return self.matrix[:, np.searchsorted(self.screen.candidates, places)]


@dataclass(frozen=True, eq=False)
class Study:
    trial: Trial
    runs: tuple[FoldFit, ...]

    @classmethod
    def of(cls, trial: Trial) -> "Study":
        return cls(trial, tuple(in_parallel(partial(_run, trial), trial.folds.each)))

    @cached_property
    def whole(self) -> FoldFit:
        """Trained on all the rows, so it has no scores."""
        everything = Fold(np.arange(len(self.trial.rows)), np.arange(0))
        return _run(self.trial, everything, [run.importances for run in self.runs])

    @property
    def rows_seen(self) -> int:
        """By a single model in one fold."""
        return min(max(len(run.fold.train) for run in self.runs), self.trial.effort.tree_rows)

    def in_each_fold(self, measure: Callable[[FoldFit, int], np.ndarray]) -> np.ndarray:
        """Folds × columns, from a measure of a run's candidates; the number is a seed."""
        found = np.full((len(self.runs), len(self.trial.columns)), np.nan)
        for seed, run in enumerate(self.runs):
            found[seed, run.screen.candidates] = measure(run, seed)
        return found


def _run(trial: Trial, fold: Fold, earlier: Sequence[Importances] = ()) -> FoldFit:
    matrix = trial.inputs.matrix(trial.response, fold.train)
    screened, scores, importances = screen(matrix, trial.response, fold.train), {}, {}
    for stage in eliminate(trial, matrix, fold.train, screened, earlier):
        size, found = len(stage.places), stage.forest.importances
        importances[size] = dict(zip(stage.places.tolist(), found.tolist(), strict=True))
        if len(fold.test):
            scores[size] = trial.score(stage.forest, stage.matrix, fold)
        if size == len(screened.candidates):
            first = stage
    return FoldFit(fold, screened, first.matrix, first.forest, stage.order, importances, scores)
