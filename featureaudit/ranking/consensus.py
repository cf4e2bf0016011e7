"""One order from all the votes, how steady it is, and where the methods disagree."""

from collections.abc import Sequence

import numpy as np

from featureaudit.ranking.vote import Vote
from featureaudit.result import Exhibit, Grid, HeatMap
from featureaudit.stats.pairwise import rank_rows

LEADERS = 10
MOST_DISPUTED = 5


def consensus(votes: Sequence[Vote], proven: np.ndarray) -> np.ndarray:
    """Ranks from 1: the `proven` columns first, each part in order of its mean rank.

    Most methods are blind to features that work only together, and would outvote the proof.
    """
    return _ranks([vote.scores for vote in votes if vote.counts], proven)


def rank_ranges(votes: Sequence[Vote], proven: np.ndarray, ranks: np.ndarray) -> np.ndarray | None:
    """Columns × (best, worst) over the folds' own consensuses and the overall `ranks`."""
    tables = [vote.resampled for vote in votes if vote.resampled is not None]
    if not tables:
        return None
    each = np.array([ranks, *(_ranks(fold, proven) for fold in zip(*tables, strict=True))])
    return np.column_stack([each.min(axis=0), each.max(axis=0)])


def _ranks(scores: Sequence[np.ndarray], proven: np.ndarray) -> np.ndarray:
    places = rank_rows(-np.nan_to_num(np.array(scores), nan=-np.inf))
    order = np.lexsort((places[0], places.sum(axis=0), ~proven))
    return np.argsort(order) + 1


def exhibit(
    votes: Sequence[Vote], names: Sequence[str], ranks: np.ndarray, ranges: np.ndarray | None
) -> Exhibit:
    """Rank differences, among the features that some method puts near the top."""
    table = np.array([_nearest(vote.ranks, ranks) for vote in votes], float)
    table[np.isnan([vote.scores for vote in votes])] = np.nan
    best, worst = np.nanmin(table, axis=0), np.nanmax(table, axis=0)
    leaders = np.argsort(ranks)[:LEADERS]
    near = np.flatnonzero((ranks <= LEADERS) | (best <= 3))
    disputed = near[np.argsort((best - worst)[near], kind="stable")][:MOST_DISPUTED]

    def told(place: int, method: int) -> str:
        return f"{table[method, place]:,.0f} ({votes[method].method.title})"

    grid = Grid(
        title="The most disputed features",
        header=("Feature", "Consensus", "Best rank", "Worst rank"),
        rows=tuple(
            (
                names[place],
                f"{ranks[place]:,}",
                told(place, int(np.nanargmin(table[:, place]))),
                told(place, int(np.nanargmax(table[:, place]))),
            )
            for place in disputed
            if worst[place] > best[place]
        ),
    )
    differences = (ranks - table)[:, leaders].T.clip(-LEADERS, LEADERS)
    heat = HeatMap(
        title="Each method against the consensus",
        rows=tuple(names[place] for place in leaders),
        columns=tuple(vote.method.title for vote in votes),
        values=tuple(
            tuple(None if np.isnan(d) else d for d in row) for row in differences.tolist()
        ),
        measure=f"places above the consensus, up to {LEADERS}",
        low=-LEADERS,
        high=LEADERS,
        reading="A pale row is a feature that the methods agree on.",
    )
    text = (
        "The consensus orders the features by their mean rank, with those that are selected or "
        "that Boruta confirms first."
    )
    figures: dict[str, float | None] = {}
    if ranges is not None:
        moved = figures["median_rank_range"] = float(np.median(np.ptp(ranges[leaders], axis=1)))
        moves = f"moves by {moved:g} {'place' if moved == 1 else 'places'}"
        text += (
            f" From fold to fold, a typical feature in the top {len(leaders)} "
            f"{moves if moved else 'keeps its place'}."
        )
    return Exhibit(
        key="rank-differences",
        section="ranking",
        title="Where the methods disagree",
        text=(text,),
        charts=(heat,),
        tables=(grid,) if grid.rows else (),
        figures=figures,
    )


def _nearest(own: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Tied features span several ranks, and disagree only if the consensus is outside the span."""
    return ranks.clip(own, own + np.bincount(own)[own] - 1)
