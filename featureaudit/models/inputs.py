"""Columns of any kind as a matrix that a model can take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.models.response import Response
from featureaudit.scanning.column import Column
from featureaudit.stats.chi_square import upper_tail
from featureaudit.stats.counts import crosstab, dense_codes
from featureaudit.stats.group_means import held_out_means
from featureaudit.stats.pairwise import rank_rows

MISSING = -0.25  # Apart from the real values, which run from 0 to 1, so one split can part them.
ROWS_PER_PLAIN_LEVEL = 25  # With fewer, a level's mean target would give away its own rows'.
SMOOTHING_ROWS = 5
INNER_PARTS = 5
LEVELS_BY_CHANCE = 0.04
BLOCK_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class Inputs:
    """Numbers become ranks from 0 to 1. Labels are put in order of the training rows' outcome."""

    ranks: np.ndarray  # Columns × rows, float32; for labels, the rank is by frequency.
    labels: dict[int, np.ndarray]  # The dense codes of the columns that hold three labels or more.

    @classmethod
    def of(cls, columns: Sequence[Column], rows: np.ndarray | slice) -> "Inputs":
        values = [column.values[rows] for column in columns]
        return cls.of_arrays(values, [column.ordered for column in columns])

    @classmethod
    def of_arrays(cls, values: Sequence[np.ndarray], ordered: Sequence[bool]) -> "Inputs":
        step = max(BLOCK_CELLS // max(len(values[0]), 1), 1)
        blocks = [rank_shares(np.array(values[i : i + step])) for i in range(0, len(values), step)]
        coded = {i: dense_codes(values[i]) for i in range(len(values)) if not ordered[i]}
        labels = {i: codes for i, (codes, size) in coded.items() if size > 2}
        return cls(np.concatenate(blocks), labels)

    def narrowed(self, places: Sequence[int], rows: np.ndarray) -> "Inputs":
        labels = {
            at: dense_codes(self.labels[place][rows])[0]
            for at, place in enumerate(places)
            if place in self.labels
        }
        return Inputs(self.ranks[list(places)].take(rows, axis=1), labels)

    def matrix(
        self,
        response: Response,
        train: np.ndarray,
        places: Sequence[int] | np.ndarray | None = None,
    ) -> np.ndarray:
        """Every row × the columns at `places`, having seen the outcome of the `train` rows only."""
        places = np.arange(len(self.ranks)) if places is None else np.asarray(places, int)
        matrix = self.ranks[places]
        for at in np.flatnonzero(np.isin(places, list(self.labels))):
            if (encoded := encode_labels(self.labels[places[at]], response, train)) is not None:
                matrix[at] = encoded
        return matrix.T


def rank_shares(values: np.ndarray) -> np.ndarray:
    """Ranks along the last axis as shares of the values present, and `MISSING` for NaN."""
    absent = np.isnan(values)
    present = np.maximum((~absent).sum(axis=-1, keepdims=True), 1).astype(np.float32)
    # numpy sorts several times faster when there is no NaN.
    ranks = rank_rows(np.where(absent, np.inf, values))
    return np.where(absent, np.float32(MISSING), (ranks + 0.5) / present)


def encode_labels(codes: np.ndarray, response: Response, train: np.ndarray) -> np.ndarray | None:
    """Each level's mean outcome, scaled from 0 to 1. No row's own outcome shows in a rare level.

    None if the levels differ no more than by chance: put in order, they would look like a signal.
    """
    size, known = int(codes.max()) + 1, codes[train]
    if not _levels_differ(known, size, response, train):
        return None
    truth = _as_number(known, size, response, train)
    truth = truth - truth.mean()
    counts, sums = np.bincount(known, minlength=size), np.bincount(known, truth, size)
    means = sums / (counts + SMOOTHING_ROWS)
    if len(train) >= ROWS_PER_PLAIN_LEVEL * size or size <= INNER_PARTS:
        return ((rank_rows(means) + 0.5) / size)[codes]
    encoded = means[codes]
    encoded[train] = held_out_means(known, truth, INNER_PARTS, SMOOTHING_ROWS)
    return (encoded - encoded.min()) / (np.ptp(encoded) or 1.0)


def _levels_differ(codes: np.ndarray, size: int, response: Response, train: np.ndarray) -> bool:
    """By a chi-square test."""
    truth, counts = response.values[train], np.bincount(codes, minlength=size)
    freedom = np.count_nonzero(counts) - 1
    if response.multiclass:
        table = crosstab(codes, truth, (size, response.classes))
        margins = np.maximum(np.outer(counts, table.sum(axis=0)), 1)
        share = (table**2 / margins).sum() - 1
        freedom *= np.count_nonzero(table.any(axis=0)) - 1
    else:
        truth = truth - truth.mean()
        between = (np.bincount(codes, truth, size) ** 2 / np.maximum(counts, 1)).sum()
        share = between / ((truth**2).sum() or np.inf)
    # The nearer the levels come to one a row, the less the statistic can vary.
    narrowing = np.sqrt(1 - np.count_nonzero(counts) / len(train)) or np.inf
    statistic = freedom + (share * (len(train) - 1) - freedom) / narrowing
    return bool(freedom and upper_tail(int(freedom), statistic) < LEVELS_BY_CHANCE)


def _as_number(codes: np.ndarray, size: int, response: Response, train: np.ndarray) -> np.ndarray:
    """Many classes are placed along the direction in which the levels differ most."""
    truth = response.values[train]
    if not response.multiclass:
        return truth.astype(float)
    table = crosstab(codes, truth, (size, response.classes))
    rows = table.sum(axis=1, keepdims=True)
    excess = (table - rows * table.sum(axis=0) / len(train)) / np.sqrt(rows + SMOOTHING_ROWS)
    direction = np.ones(response.classes).cumsum()
    for _ in range(10):  # Power iteration: the order matters, not the last digit.
        direction = excess.T @ (excess @ direction)
        direction /= np.abs(direction).max() or 1.0
    return direction[truth]
