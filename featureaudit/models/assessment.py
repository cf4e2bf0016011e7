"""A model's held-out predictions, their score, and how sure that is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featureaudit.models.folds import Fold, unit_numbers
from featureaudit.models.inputs import rank_shares
from featureaudit.models.learners import BOOSTED, Fit, Learner
from featureaudit.models.metrics import Roc, class_weights, explained_share
from featureaudit.models.quiet import in_parallel
from featureaudit.models.screen import screen
from featureaudit.models.trial import Trial
from featureaudit.result import Score
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column

MOST_CLASSES = 50  # The AUC is averaged over the largest ones.
RARE = 0.2
TOP_SHARE = 0.1
PERIODS = 8
# Half the width of a 95% interval, in standard errors. It is for a fresh test set a third the size
# of the tested rows, whose own noise doubles the error. A few periods understate how far the next
# can differ, so the part of the error that they add counts further.
WIDTH, FOR_PERIODS = 4.0, 3.0


@dataclass(frozen=True, eq=False)
class Assessment:
    trial: Trial
    folds: Sequence[Fold]
    columns: Sequence[Sequence[Column]]  # Of each fold.
    fits: Sequence[Fit]

    @classmethod
    def of(
        cls, trial: Trial, learner: Learner, sets: Iterable[tuple[Fold, Sequence[Column]]]
    ) -> "Assessment":
        """Each fold's model has its own columns."""
        jobs = [(fold, trial.places(columns)) for fold, columns in sets]
        fits = in_parallel(lambda job: _fit(trial, learner, *job), jobs)
        given = [[trial.columns[place] for place in places] for _, places in jobs]
        return cls(trial, [fold for fold, _ in jobs], given, fits)

    def adding(self, numbers: np.ndarray) -> "Assessment":
        """Boosted trees on the same columns and on these, which are columns × the trial's rows."""
        trial, more = self.trial, rank_shares(numbers).T

        def fit(at: int) -> Fit:
            fold, places = self.folds[at], trial.places(self.columns[at])
            matrix = trial.inputs.matrix(trial.response, fold.train, places)
            return BOOSTED.fit(trial, np.hstack([matrix, more]), fold, places)

        return replace(self, fits=in_parallel(fit, range(len(self.folds))))

    @analysis
    def _measured(self, steady: bool) -> tuple[float, np.ndarray]:
        """The folds' mean score, and each row's influence on it."""
        scores, influence = [], np.zeros(len(self.trial.rows))
        for fold, fit in zip(self.folds, self.fits, strict=True):
            score, own = _measure(self.trial, fold.test, fit.predicted, steady)
            scores.append(score)
            influence[fold.test] += own
        return float(np.mean(scores)), influence / len(scores)

    @property
    def value(self) -> float:
        return self._measured(False)[0]

    @property
    def error(self) -> float:
        return self._error(self._measured(False)[1])

    def loss(self, other: "Assessment") -> tuple[float, float]:
        """How far it falls short of another model on the same rows, and that figure's error."""
        (own, influence), (best, rival) = self._measured(True), other._measured(True)
        return best - own, self._error(rival - influence)

    def _error(self, influence: np.ndarray, by_period: bool = True) -> float:
        """Rows of one group, or of one period, err together."""
        folds = self.trial.folds
        clusters = [unit_numbers(folds.units, len(influence))]
        if by_period and folds.times is not None:
            tested = folds.times[np.concatenate([fold.test for fold in self.folds])]
            edges = np.quantile(tested, np.arange(1, PERIODS) / PERIODS)
            clusters.append(np.searchsorted(edges, folds.times))
        return max(float(np.linalg.norm(np.bincount(each, influence))) for each in clusters)

    def score(self) -> Score:
        trial = self.trial
        # Few rows can all be predicted right by luck.
        error = max(self.error, 0.5 / len(trial.rows))
        added = self.error - self._error(self._measured(False)[1], by_period=False)
        reach = WIDTH * error + FOR_PERIODS * added
        low = max(self.value - reach, 0 if trial.response.classes else -np.inf)
        return Score(
            metric=trial.response.metric,
            value=self.value,
            error=error,
            rows=len(trial.rows),
            folds=trial.folds.description,
            interval=(float(low), min(self.value + reach, 1.0)),
            **self._of_one_class(),
        )

    def _of_one_class(self) -> dict[str, Any]:
        """Further figures for the class of interest: the one named, or else the rarer of two."""
        trial, target, named = self.trial, self.trial.scan.need_target(), self.trial.scan.positive
        if trial.response.classes != 2 and named is None:
            return {}
        codes, weights = target.codes[trial.rows], trial.scoring_weights
        shares = np.bincount(codes, weights, target.size) / weights.sum()
        held = np.unique(codes).tolist()  # In the order of the response's classes.
        code = min(held, key=shares.__getitem__) if named is None else named
        rocs = [
            Roc.of(positive, _shares(fit.predicted, held.index(code)), weights[fold.test])
            for fold, fit in zip(self.folds, self.fits, strict=True)
            if (positive := codes[fold.test] == code).any()
        ]
        if not rocs:
            return {}
        figures = {"events": int(target.bin_rows[code]), "ks": float(np.mean([r.ks for r in rocs]))}
        if named is None and shares[code] > RARE:
            return figures
        return figures | {
            "positive": target.bin_names[code],
            "positive_rate": float(shares[code]),
            "average_precision": float(np.mean([roc.average_precision for roc in rocs])),
            "lift": float(np.mean([roc.lift(TOP_SHARE) for roc in rocs])),
        }

    def within(self, levels: np.ndarray, fewest_rows: int) -> dict[int, Score]:
        """The score among the held-out rows of each level. `levels` numbers the trial's rows."""
        trial = self.trial
        rows, firsts = np.unique(np.concatenate([f.test for f in self.folds]), return_index=True)
        predicted = np.concatenate([fit.predicted for fit in self.fits])[firsts]
        order = np.argsort(levels[rows], kind="stable")
        found, starts = np.unique(levels[rows[order]], return_index=True)
        scores = {}
        for level, own in zip(found.tolist(), np.split(order, starts[1:]), strict=True):
            if len(own) >= fewest_rows and trial.response.varies(rows[own]):
                value, influence = _measure(trial, rows[own], predicted[own])
                scores[level] = Score(
                    metric=trial.response.metric,
                    value=value,
                    error=max(float(np.linalg.norm(influence)), 0.5 / len(own)),
                    rows=len(own),
                    folds=trial.folds.description,
                )
        return scores


@analysis
def _fit(trial: Trial, learner: Learner, fold: Fold, places: tuple[int, ...]) -> Fit:
    matrix = trial.inputs.matrix(trial.response, fold.train, places)
    if len(places) <= learner.most_columns:
        return learner.fit(trial, matrix, fold, places)
    kept = np.sort(screen(matrix, trial.response, fold.train).order[: learner.most_columns])
    return learner.fit(trial, matrix[:, kept], fold, [places[at] for at in kept])


def _measure(
    trial: Trial, rows: np.ndarray, predicted: np.ndarray, steady: bool = False
) -> tuple[float, np.ndarray]:
    """If `steady`, classes count by `class_weights`, and otherwise equally."""
    truth, weights = trial.response.values[rows], trial.scoring_weights[rows]
    if not trial.response.classes:
        return explained_share(truth, predicted, weights)
    counts = np.bincount(truth)
    largest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_CLASSES)]
    labels = largest if trial.response.multiclass else np.array([1])
    shares = class_weights(counts[labels]) if steady else None
    areas, influences = zip(
        *(
            Roc.of(truth == label, _shares(predicted, label), weights).auc(truth == label, weights)
            for label in labels
        ),
        strict=True,
    )
    return float(np.average(areas, weights=shares)), np.average(influences, 0, shares)


def _shares(predicted: np.ndarray, label: int) -> np.ndarray:
    return predicted[:, label] if predicted.ndim > 1 else predicted if label else -predicted
