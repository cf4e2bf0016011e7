"""What filters alone can say of the columns, from one set of training rows."""

from dataclasses import dataclass

import numpy as np

from featureaudit.models.binned import explained
from featureaudit.models.novelty import by_novelty
from featureaudit.models.pair_search import Interaction, find_pairs
from featureaudit.models.response import Response
from featureaudit.stats.pairwise import correlations, standardised

CANDIDATES = 60  # The columns that the costlier methods are given.
MOST_COMPARED = 300
MOST_ROWS = 4_000


@dataclass(frozen=True, eq=False)
class Screening:
    alone: np.ndarray  # The share of variance that each column explains.
    paired: np.ndarray  # Its half of the share of its best pair.
    pairs: list[Interaction]
    order: np.ndarray  # Most promising first.

    @property
    def candidates(self) -> np.ndarray:
        return np.sort(self.order[:CANDIDATES])


def screen(matrix: np.ndarray, response: Response, train: np.ndarray) -> Screening:
    rows = response.thinned(train, MOST_ROWS)
    shares = matrix.T.take(rows, axis=1)
    alone = explained(shares, response, rows)
    pairs = find_pairs(shares, response, rows, alone)
    paired = np.zeros(len(alone))
    for pair in reversed(pairs):
        paired[[pair.left, pair.right]] = pair.share / 2
    worth = np.where(paired > 0, np.maximum(alone, 0) + paired, alone)
    order = np.argsort(-worth, kind="stable")
    if len(order) > CANDIDATES:
        # Every other place goes to a novel column, so that copies of one signal cannot fill them.
        top = order[:MOST_COMPARED]
        novel = top[by_novelty(worth[top], correlations(standardised(shares[top].T)))[0]]
        mixed = np.concatenate([np.column_stack([top, novel]).ravel(), order])
        order = mixed[np.sort(np.unique(mixed, return_index=True)[1])]
    kept = set(order[:CANDIDATES].tolist())
    return Screening(alone, paired, [p for p in pairs if {p.left, p.right} <= kept], order)
