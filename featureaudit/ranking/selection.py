"""Which features are enough, and which can go at no cost: settled by the models that users fit.

The study's forests put the features in order. Boosted trees and a linear model then try the
first so many, on rows that had no part in that order.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.models.assessment import Assessment
from featureaudit.models.learners import LINEAR, Learner, boosting_to_compare
from featureaudit.models.trial import Trial
from featureaudit.ranking.curve import BEYOND_CHANCE, SizeCurve
from featureaudit.ranking.power import is_powerful
from featureaudit.ranking.study import FoldFit, Study
from featureaudit.stats.chi_square import surely_related
from featureaudit.stats.counts import crosstab

# What the selection may lose against all the features, in AUC or R². A fixed bar keeps the size
# steadier than one set by the folds' noise.
TOLERANCE = 0.007
SELECTION_ERRORS = 0.5  # So many standard errors are added to a loss before it meets that bar.
# Dropping must be shown to be free: this is a one-sided 95% bound on its cost.
FREE, DROPPING_ERRORS = 0.005, 1.64
RELATED = 0.01  # A column with a smaller p-value is never idle.

Choice = Callable[[FoldFit], Collection[int]]  # The places that a fold would choose.


@dataclass(frozen=True)
class Idle:
    """Columns that add little."""

    places: frozenset[int]
    others: Choice  # What each fold would keep.


@dataclass(frozen=True, eq=False)
class Selection:
    trial: Trial  # With all the rows; the study has some of them, in the same folds.
    study: Study
    curve: SizeCurve

    def assess(self, learner: Learner, choice: Choice) -> Assessment:
        columns, sets = self.study.trial.columns, []
        folds = self.trial.scored_folds if learner is not LINEAR else self.trial.folds.each
        for fold, run in zip(folds, self.study.runs, strict=False):
            places = run.order[np.isin(run.order, list(choice(run)))][: learner.most_columns]
            sets.append((fold, [columns[place] for place in places]))
        return Assessment.of(self.trial, learner, sets)

    def first(self, learner: Learner, size: int | None) -> Assessment:
        return self.assess(learner, lambda run: run.order[:size])

    @cached_property
    def boosting(self) -> Learner:
        return boosting_to_compare(self.trial)

    @cached_property
    def everything(self) -> dict[Learner, Assessment]:
        return {learner: self.first(learner, None) for learner in (LINEAR, self.boosting)}

    @cached_property
    def _linear_is_blind(self) -> bool:
        """Where only trees can see the pattern, a linear model's losses are mere luck."""
        linear, trees = (
            each.value - self.trial.response.trivial for each in self.everything.values()
        )
        return linear < min(BEYOND_CHANCE * self.everything[LINEAR].error, trees / 2)

    def _suffices(self, choice: Choice, bar: float, errors: float) -> bool:
        for learner, best in self.everything.items():
            if learner is LINEAR and self._linear_is_blind:
                continue
            loss, error = self.assess(learner, choice).loss(best)
            if loss + errors * error > bar:
                return False
        return True

    @cached_property
    def size(self) -> int:
        """The fewest features that suit the forest and both models; none if nothing predicts."""
        if not self.curve.beats_luck:
            return 0
        fewest = self.curve.fewest_within(TOLERANCE)
        sizes = [size for size in self.curve.sizes if size >= fewest]

        def suffices(size: int) -> bool:
            return self._suffices(lambda run: run.order[:size], TOLERANCE, SELECTION_ERRORS)

        # The answer is usually among the first two, and small models are cheap.
        if early := next(filter(suffices, sizes[:2]), None):
            return early
        return sizes[bisect_left(sizes, True, 2, len(sizes) - 1, key=suffices)]

    @property
    def places(self) -> np.ndarray:
        return self.study.whole.order[: self.size]

    @cached_property
    def frequencies(self) -> np.ndarray:
        """The share of the folds that select each column."""
        chosen = np.concatenate([run.order[: self.size] for run in self.study.runs])
        return np.bincount(chosen, minlength=len(self.study.trial.columns)) / len(self.study.runs)

    def idle(self, needed: Collection[int]) -> Idle | None:
        """The columns in which nothing found any use, if removing them all costs nothing."""
        if not (self.size and is_powerful(self.trial.scan)):
            return None
        unused = set(np.flatnonzero(self.frequencies == 0).tolist()) - {*self.places, *needed}
        if not (places := unused - self._related(unused, np.arange(0))):
            return None
        others = set(range(len(self.frequencies))) - set(needed)
        kept = {
            run: {
                *needed,
                *run.order[: self.size],
                *self._related(others, self.trial.rows[fold.test]),
            }
            for fold, run in zip(self.trial.folds.each, self.study.runs, strict=True)
        }
        free = self._suffices(kept.__getitem__, FREE, DROPPING_ERRORS)
        return Idle(frozenset(places), kept.__getitem__) if free else None

    def _related(self, places: Collection[int], held_out: np.ndarray) -> set[int]:
        """Those with a link of their own to the target, in every row but these of the sample."""
        classes, found = self.trial.scan.need_target().codes[held_out], set()
        for place in places:
            column = self.study.trial.columns[place]
            table = column.target_table
            if surely_related(
                table - crosstab(column.codes[held_out], classes, table.shape), RELATED
            ):
                found.add(place)
        return found
