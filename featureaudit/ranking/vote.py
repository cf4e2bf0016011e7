"""What one method makes of the usable columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from featureaudit.result import Method


@dataclass(frozen=True, eq=False)
class Vote:
    method: Method
    scores: np.ndarray  # Larger is better; NaN for a column that the method was not given.
    rows: int
    resampled: np.ndarray | None = None  # Folds × columns.
    counts: bool = True  # Towards the consensus.

    @classmethod
    def of_folds(
        cls, method: Method, resampled: np.ndarray, rows: int, scaled: bool = False
    ) -> "Vote":
        """The mean over the folds, with the best `scaled` to 100 if asked."""
        # A fold that screened a column out found it worth nothing.
        scores = np.nan_to_num(resampled).mean(axis=0)
        if scaled and scores.max() > 0:
            scores = scores / scores.max() * 100
        scores[np.isnan(resampled).all(axis=0)] = np.nan
        return cls(method, scores, rows, resampled)

    @classmethod
    def of_order(cls, method: Method, order: np.ndarray, width: int, rows: int) -> "Vote":
        return cls(method, countdown(order, width), rows)

    def account(self) -> Method:
        """The method, with what it ran on."""
        ranked, width = np.count_nonzero(~np.isnan(self.scores)), len(self.scores)
        note = f" It ranks {ranked:,} of the {width:,} features." if ranked < width else ""
        return replace(self.method, rows=self.rows, description=self.method.description + note)

    @cached_property
    def ranks(self) -> np.ndarray:
        """From 1; equal scores share the better rank, and NaN comes last."""
        losses = -np.nan_to_num(self.scores, nan=-np.inf)
        return np.searchsorted(np.sort(losses), losses) + 1


def countdown(order: np.ndarray, width: int) -> np.ndarray:
    """Scores that fall evenly from 100 along `order`, and are NaN for the places not in it."""
    scores = np.full(width, np.nan)
    scores[order] = np.linspace(100, 0, len(order), endpoint=False)
    return scores
