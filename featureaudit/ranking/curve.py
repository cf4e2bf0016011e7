"""Occam's razor: the held-out score against the number of features, and where to stop."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.models.metrics import class_weights
from featureaudit.models.trial import Trial, standard_error
from featureaudit.phrasing import counted
from featureaudit.ranking.study import Study
from featureaudit.result import Exhibit, Mark, Plot, Series

LEAST_ERROR = 0.001  # Scores are shown to three places; a smaller gain earns no feature.
NEAR_BEST = 0.01
UNSHARED = 0.4  # Of a score's sampling error; two sets scored on the same rows share the rest.
# The best of a dozen cross-validated scores is a good deal luckier than one test's score.
BEYOND_CHANCE = 4


@dataclass(frozen=True, eq=False)
class SizeCurve:
    trial: Trial
    sizes: list[int]  # Rising.
    scores: np.ndarray  # Folds × sizes.

    @classmethod
    def of(cls, study: Study) -> "SizeCurve":
        sizes = sorted(study.runs[0].scores)
        scores = [[run.scores[size] for size in sizes] for run in study.runs]
        return cls(study.trial, sizes, np.array(scores))

    @cached_property
    def means(self) -> np.ndarray:
        return self.scores.mean(axis=0)

    @cached_property
    def error(self) -> float:
        """The standard error for comparing sizes on the same folds (Loftus and Masson, 1994).

        A fold that is hard for every size says nothing about which size is best, so each fold's
        own level is taken out. The error is pooled over the sizes that are in the running.
        """
        plain = float(standard_error(self.scores[:, self.means.argmax()]))
        close = self.scores[:, self.means >= self.means.max() - 3 * plain - NEAR_BEST]
        if close.shape[1] < 2:
            return max(plain, self._least_error)
        errors = standard_error(close - close.mean(axis=1, keepdims=True))
        pooled = float(np.sqrt((errors**2).sum() / (len(errors) - 1)))
        return max(min(pooled, plain), self._least_error)

    @property
    def _least_error(self) -> float:
        """A few folds can agree by luck, so the number of rows sets a floor under the error."""
        response, best = self.trial.response, float(np.clip(self.means.max(), 0, 1))
        rows = len(response.values)
        if response.classes:
            variance = best * (1 - best) / (rows - np.bincount(response.values).max())
        else:
            variance = 4 * best * (1 - best) ** 2 / rows
        return max(UNSHARED * float(variance) ** 0.5, LEAST_ERROR)

    @property
    def beats_luck(self) -> bool:
        return bool(self.means.max() - self.trial.response.trivial > max(self._luck(), self.error))

    def fewest_within(self, tolerance: float) -> int:
        """The smallest size that comes so near the best, or within its error."""
        near = self.means >= self.means.max() - max(tolerance, self.error)
        return self.sizes[int(near.argmax())]

    def _luck(self) -> float:
        """The gain over the trivial score that unrelated features seldom reach."""
        response, folds = self.trial.response, self.trial.folds.each
        if not response.classes:
            return BEYOND_CHANCE**2 / 2 / sum(len(fold.test) for fold in folds)
        variance = 0.0
        for fold in folds:
            rows, counts = len(fold.test), np.bincount(response.values[fold.test])
            counts = counts[counts > 0]
            # Of the Mann–Whitney statistic; the classes' AUCs have one degree of freedom less.
            each, weights = (rows + 1) / (12 * counts * (rows - counts)), class_weights(counts)
            variance += weights**2 @ each / weights.sum() ** 2 * len(counts) / (len(counts) - 1)
        return min(BEYOND_CHANCE * variance**0.5 / len(folds), 0.45)


def exhibit(curve: SizeCurve, chosen: int) -> Exhibit:
    response, best = curve.trial.response, int(curve.means.argmax())
    means = np.append(response.trivial, curve.means)
    errors = np.append(0, np.full(len(curve.sizes), curve.error))
    sizes = [0, *curve.sizes]
    at = sizes.index(chosen)
    verdict = (
        f"With {counted(chosen, 'feature')}, boosted trees and a linear model do about as well as "
        f"with all. This forest scores {means[at]:.3f} there, and {curve.means[best]:.3f} at best."
        if chosen
        else f"No set of features beats knowing nothing ({response.metric} {response.trivial:g}) "
        f"by more than luck would, so none is selected. The best scores {curve.means[best]:.3f}."
    )
    plot = Plot(
        title="Held-out score by number of features",
        series=(
            Series(
                name=response.metric,
                style="line",
                y=tuple(means.tolist()),
                low=tuple((means - errors).tolist()),
                high=tuple(np.minimum(means + errors, 1).tolist()),
            ),
        ),
        categories=tuple(f"{size:,}" for size in sizes),
        x_label="Features",
        y_label=response.metric,
        marks=(Mark(axis="x", at=at, label="selected"),),
        reading=verdict,
    )
    return Exhibit(
        key="curve",
        section="ranking",
        title="How many features are enough",
        text=(
            f"A small forest was scored on {len(curve.trial.rows):,} rows, "
            f"{curve.trial.folds.description}. Each fold chose its own features from its training "
            "rows. The error shown is that of one size against another on the same folds.",
        ),
        charts=(plot,),
        figures={
            "selected": chosen,
            "selected_score": float(means[at]),
            "best": curve.sizes[best],
            "best_score": float(curve.means[best]),
            "error": curve.error,
        },
    )
