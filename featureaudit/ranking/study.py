"""The whole selection, run on each fold's training rows and once more on all the rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from featureaudit.modelling.folds import Fold
from featureaudit.modelling.forest import Forest
from featureaudit.modelling.quiet import in_parallel
from featureaudit.modelling.trial import Trial
from featureaudit.ranking.elimination import eliminate
from featureaudit.ranking.screen import Screen, screen


@dataclass(frozen=True, eq=False)
class Run:
    """Everything here but `scores` was learnt from the fold's training rows alone."""

    fold: Fold
    screen: Screen
    matrix: np.ndarray  # Every row × the screen's candidates.
    forest: Forest  # On those.
    order: np.ndarray  # Of every column; the first so many are the set of that size.
    scores: dict[int, float]  # Held out, by the size of the set.

    def columns(self, places: np.ndarray | list[int]) -> np.ndarray:
        """Every row × some of the candidates."""
        return self.matrix[:, np.searchsorted(self.screen.candidates, places)]


@dataclass(frozen=True, eq=False)
class Study:
    trial: Trial
    runs: tuple[Run, ...]
    whole: Run  # Trained on all the rows, so it has no scores.

    @classmethod
    def of(cls, trial: Trial) -> "Study":
        everything = Fold(np.arange(len(trial.rows)), np.arange(0))
        whole, *runs = in_parallel(partial(_run, trial), (everything, *trial.folds.each))
        return cls(trial, tuple(runs), whole)

    @property
    def rows_seen(self) -> int:
        """By a single model in one fold."""
        return min(max(len(run.fold.train) for run in self.runs), self.trial.effort.tree_rows)

    def in_each_fold(self, measure: Callable[[Run, int], np.ndarray]) -> np.ndarray:
        """Folds × columns, from a measure of a run's candidates; the number is a seed."""
        found = np.full((len(self.runs), len(self.trial.columns)), np.nan)
        for seed, run in enumerate(self.runs):
            found[seed, run.screen.candidates] = measure(run, seed)
        return found


def _run(trial: Trial, fold: Fold) -> Run:
    matrix = trial.inputs.matrix(trial.outcome, fold.train)
    screened, scores = screen(matrix, trial.outcome, fold.train), {}
    for stage in eliminate(trial, matrix, fold.train, screened, scored=len(fold.test) > 0):
        if len(fold.test):
            scores[len(stage.places)] = trial.score(stage.forest, stage.matrix, fold)
        if len(stage.places) == len(screened.candidates):
            first = stage
    return Run(fold, screened, first.matrix, first.forest, stage.order, scores)
