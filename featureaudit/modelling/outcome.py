"""What a model is to predict."""

from dataclasses import dataclass

import numpy as np

from featureaudit.modelling.metrics import auc, mean_auc, r_squared
from featureaudit.scanning.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Outcome:
    values: np.ndarray  # Classes numbered from 0, or standardised numbers.
    classes: int  # 0 for numbers.

    @classmethod
    def of_classes(cls, labels: np.ndarray) -> "Outcome":
        distinct, codes = np.unique(labels, return_inverse=True)
        return cls(codes, len(distinct))

    @classmethod
    def of_numbers(cls, numbers: np.ndarray) -> "Outcome":
        # Dividing first keeps the squares of huge values finite.
        numbers = numbers / (np.abs(numbers).max(initial=0) or 1.0)
        if len(numbers):
            numbers = (numbers - numbers.mean()) / (numbers.std() or 1.0)
        return cls(numbers, 0)

    @classmethod
    def of_target(cls, evidence: Evidence, rows: np.ndarray) -> "Outcome":
        """The target on `labelled` rows."""
        target = evidence.need_target()
        if evidence.classifies:
            return cls.of_classes(target.codes[rows])
        return cls.of_numbers(target.values[rows])

    @property
    def metric(self) -> str:
        return "AUC" if self.classes else "R²"

    @property
    def trivial(self) -> float:
        """The score of a model that knows nothing."""
        return 0.5 if self.classes else 0.0

    @property
    def multiclass(self) -> bool:
        """Whether a prediction is a share for each class, and not one number."""
        return self.classes > 2

    def varies(self, rows: np.ndarray) -> bool:
        return len(rows) > 1 and bool(np.ptp(self.values[rows]) > 0)

    def score(self, predicted: np.ndarray, test: np.ndarray, train: np.ndarray) -> np.ndarray:
        """AUC, or R² against the training rows' mean. Leading axes hold rival predictions."""
        truth = self.values[test]
        if self.multiclass:
            return mean_auc(truth, predicted)
        if self.classes:
            return auc(truth == 1, predicted)
        return r_squared(truth, predicted, self.values[train].mean())

    def thinned(self, rows: np.ndarray, most: int) -> np.ndarray:
        """At most `most` of the rows, taken from the classes in turn so that rare ones stay."""
        if len(rows) <= most or not self.classes:
            return rows[:most]
        classes = self.values[rows]
        order = np.argsort(classes, kind="stable")
        turn = np.arange(len(rows)) - np.searchsorted(classes[order], classes[order])
        return rows[np.sort(order[np.argsort(turn, kind="stable")[:most]])]
