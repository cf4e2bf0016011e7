"""What a model is to predict."""

from dataclasses import dataclass

import numpy as np

from featureaudit.models.metrics import auc, mean_auc, r_squared
from featureaudit.scanning.scan import Scan
from featureaudit.stats.pairwise import standardised

# A number is capped this many spans outside the middle 98%, or one typo would decide every R².
WILD = 3


@dataclass(frozen=True, eq=False)
class Response:
    values: np.ndarray  # Classes numbered from 0, or standardised numbers.
    classes: int  # 0 for numbers.

    @classmethod
    def of_classes(cls, labels: np.ndarray) -> "Response":
        distinct, codes = np.unique(labels, return_inverse=True)
        return cls(codes, len(distinct))

    @classmethod
    def of_numbers(cls, numbers: np.ndarray) -> "Response":
        if not len(numbers):
            return cls(numbers, 0)
        # Dividing first keeps the sums and squares of huge values finite.
        numbers = numbers / (np.abs(numbers).max() or 1.0)
        low = np.quantile(numbers, 0.01, method="higher")
        high = np.quantile(numbers, 0.99, method="lower")
        if high > low:
            numbers = numbers.clip(low - WILD * (high - low), high + WILD * (high - low))
            numbers = numbers / np.abs(numbers).max()
        return cls((numbers - numbers.mean()) / (numbers.std() or 1.0), 0)

    @classmethod
    def of_target(cls, scan: Scan, rows: np.ndarray) -> "Response":
        """The target on `labelled` rows."""
        target = scan.need_target()
        if scan.classifies:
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

    def draws(self, rows: np.ndarray, size: int, count: int, seed: int) -> list[np.ndarray]:
        """`count` draws of `size` rows, in `thinned` class shares; one draw if that is all rows."""
        if size >= len(rows):
            return [rows]
        rows = np.random.default_rng(seed).permutation(rows)
        classes = self.values if self.classes else np.zeros(len(self.values), int)
        pool = rows[np.argsort(classes[rows], kind="stable")]
        have = np.bincount(classes[rows])
        wanted = np.bincount(classes[self.thinned(rows, size)], minlength=len(have))
        owner = np.repeat(np.arange(len(have)), wanted)
        place = np.arange(size) - (wanted.cumsum() - wanted)[owner]
        # Each draw moves on through its class's rows, so the draws overlap as little as they can.
        stride = np.maximum(have // count, np.minimum(wanted, have - wanted))[owner]
        first = (have.cumsum() - have)[owner]
        return [pool[first + (place + turn * stride) % have[owner]] for turn in range(count)]

    def contrasts(self, rows: np.ndarray, most: int, seed: int = 0) -> np.ndarray:
        """The outcome as standardised numbers, contrasts × rows.

        Each class stands against the rest; or, with more than `most`, random halves of them do.
        """
        truth = self.values[rows]
        if not self.multiclass:
            return standardised(truth.astype(np.float32))[None]
        sides = np.eye(self.classes, dtype=bool)
        if self.classes > most:
            halves = np.tile(np.arange(self.classes) % 2 == 1, (most, 1))
            sides = np.random.default_rng(seed).permuted(halves, axis=1)
        return standardised(sides[:, truth], axis=1)
