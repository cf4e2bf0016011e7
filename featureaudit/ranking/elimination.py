"""Recursive elimination: fit a forest, let the weakest columns go, and fit again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.models.forest import Forest
from featureaudit.models.novelty import by_novelty
from featureaudit.models.screen import CANDIDATES, MOST_ROWS, Screening
from featureaudit.models.trial import Trial
from featureaudit.stats.pairwise import correlations, standardised

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 24, 36, CANDIDATES, 120, 300)
# Among more columns than this, a forest can overlook a pair that only works together, so the
# search's word counts too. Among fewer, it counts only for a pair that beats every single column.
CROWD = 8

Importances = dict[int, dict[int, float]]  # By the size of the set, then by place.


@dataclass(frozen=True, eq=False)
class Round:
    places: np.ndarray  # The columns still in, in the table's order.
    matrix: np.ndarray  # Every row × those.
    forest: Forest
    order: np.ndarray  # Every column, best first, as things stand after this forest.


def sizes_for(width: int) -> list[int]:
    """From all the columns down to one."""
    sizes = [size for size in reversed(SIZES) if size < 0.9 * width or size == CANDIDATES < width]
    return [width, *sizes]


def eliminate(
    trial: Trial,
    matrix: np.ndarray,
    train: np.ndarray,
    screen: Screening,
    earlier: Sequence[Importances] = (),
) -> Iterator[Round]:
    """One stage for each size. Down to `CANDIDATES` columns, the screen decides which go.

    The last run, which is not scored, skips those stages and is steadied by the `earlier` ones.
    """
    order, candidates = screen.order, screen.candidates
    correlation = correlations(standardised(matrix.T[candidates].take(train[:MOST_ROWS], 1).T))
    dominant = screen.paired * (2 * screen.paired > screen.alone.max())
    for size in sizes_for(len(candidates if earlier else order)):
        places = np.sort(order[:size])
        kept = matrix if size == len(order) else matrix.T[places].T
        forest = trial.forest(kept, train)
        if size <= CANDIDATES:
            worth = [
                np.mean([own, *(run[size][place] for run in earlier if place in run[size])])
                for place, own in zip(places.tolist(), forest.importances, strict=True)
            ]
            among = np.searchsorted(candidates, places)
            best_first, _ = by_novelty(
                np.maximum(worth, (screen.paired if size > CROWD else dominant)[places]),
                correlation[np.ix_(among, among)],
            )
            order = np.concatenate([places[best_first], order[size:]])
        yield Round(places, kept, forest, order)
