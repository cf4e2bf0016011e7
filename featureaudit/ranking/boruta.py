"""Boruta (Kursa and Rudnicki, 2010): does a feature beat the best of its shuffled rivals?"""

from math import comb
from typing import Literal

import numpy as np

from featureaudit.models.binned import explained
from featureaudit.models.forest import grow_forest
from featureaudit.models.inputs import rank_shares
from featureaudit.models.quiet import in_parallel
from featureaudit.models.response import Response
from featureaudit.models.screen import CANDIDATES, MOST_ROWS
from featureaudit.models.trial import Trial
from featureaudit.ranking.study import FoldFit, Study
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method
from featureaudit.stats.pairwise import standardised

BorutaVerdict = Literal["confirmed", "tentative", "rejected"]

METHOD = Method(
    key="boruta",
    title="Boruta",
    family="wrapper",
    description="The share of rounds in which the feature matters more to a forest than every "
    "shuffled shadow column. A binomial test then confirms or rejects it, or leaves it tentative.",
)
SIGNIFICANCE = 0.05  # Shared out among the columns.
FEWEST_SHADOWS = 5
MOST_PRODUCTS = 5
BRANCHES = 25  # No smaller part of the rows is split: deeper down, noise earns as much as signal.
ROUNDS_PER_SHUFFLE = 2
SHARE_OF_ROWS = 0.7  # Each round draws afresh, so that a chance pattern does not win them all.


def vote(study: Study) -> Vote:
    trial, candidates = study.trial, study.whole.screen.candidates
    rounds, random = trial.effort.boruta_rounds, np.random.default_rng(0)
    size = min(int(SHARE_OF_ROWS * len(trial.rows)), trial.effort.tree_rows // 2)
    trees = max(trial.effort.trees(size) // 2, 5)
    real, credits = _with_products(study.whole)
    draws = list(trial.response.draws(study.whole.fold.train, size, rounds, 0))
    shadows = []
    for first in range(0, rounds, ROUNDS_PER_SHUFFLE):
        shuffled = _shadows(trial, random)
        shadows += [shuffled.take(r, axis=1) for r in draws[first : first + ROUNDS_PER_SHUFFLE]]

    def winners(turn: int) -> np.ndarray:
        matrix = np.vstack([real.take(draws[turn], axis=1), shadows[turn]])
        response = Response(trial.response.values[draws[turn]], trial.response.classes)
        found = grow_forest(
            matrix.T, response, np.arange(size), trees, turn, smallest_split=size // BRANCHES + 2
        ).importances
        return credits @ (found[: len(real)] > found[len(real) :].max())

    hits = np.sum(in_parallel(winners, range(rounds)), axis=0)
    scores = np.full(len(trial.columns), np.nan)
    scores[candidates] = hits / rounds
    return Vote(METHOD, scores, len(trial.rows))


def verdicts(shares: np.ndarray, rounds: int) -> dict[int, BorutaVerdict]:
    """By place, of the columns that were tested."""
    tested = np.flatnonzero(~np.isnan(shares))
    at_most = np.cumsum([comb(rounds, hits) / 2**rounds for hits in range(rounds + 1)])
    unlikely = at_most < SIGNIFICANCE / len(tested)

    def verdict(hits: int) -> BorutaVerdict:
        if unlikely[rounds - hits]:
            return "confirmed"
        return "rejected" if unlikely[hits] else "tentative"

    return {int(place): verdict(round(shares[place] * rounds)) for place in tested}


def _with_products(run: FoldFit) -> tuple[np.ndarray, np.ndarray]:
    """The candidates × rows, then the products of the best pairs; and candidates × what is theirs.

    Among so many shadows, a small forest would overlook a pair that only works together.
    """
    pairs = [[pair.left, pair.right] for pair in run.screen.pairs[:MOST_PRODUCTS]]
    products = [standardised(run.columns(pair).T, axis=1).prod(axis=0) for pair in pairs]
    credits = [np.isin(run.screen.candidates, pair) for pair in pairs]
    own = np.eye(len(run.screen.candidates), dtype=bool)
    return np.vstack([run.matrix.T, *map(rank_shares, products)]), np.vstack([own, *credits]).T


def _shadows(trial: Trial, random: np.random.Generator) -> np.ndarray:
    """Shuffled columns × rows, encoded and screened as the real ones were: with the same luck."""
    everything, found = np.arange(len(trial.rows)), []
    for _ in range(-(-FEWEST_SHADOWS // len(trial.columns))):
        order = random.permutation(everything)
        response = Response(trial.response.values[order], trial.response.classes)
        shares = trial.inputs.matrix(response, everything).T
        if len(shares) > CANDIDATES:
            rows = response.thinned(everything, MOST_ROWS)
            alone = explained(shares.take(rows, axis=1), response, rows)
            shares = shares[np.argsort(-alone, kind="stable")[:CANDIDATES]]
        found.append(shares.take(np.argsort(order), axis=1))
    return np.vstack(found)
