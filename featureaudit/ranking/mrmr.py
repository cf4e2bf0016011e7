"""Minimum redundancy, maximum relevance (Ding and Peng, 2005), in its quotient form."""

import numpy as np

from featureaudit.models.screen import MOST_COMPARED, MOST_ROWS
from featureaudit.models.trial import Trial
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method
from featureaudit.stats.pairwise import correlations, standardised

METHOD = Method(
    key="mrmr",
    title="mRMR",
    family="filter",
    description="Picks features in turn, by their information over their mean rank correlation "
    "with those already picked. The score counts down from 100 for the first pick.",
)
LEAST_REDUNDANCY = 0.1  # Or a useless column would win by being unrelated to everything.


def vote(trial: Trial, relevance: np.ndarray) -> Vote:
    places = np.argsort(-relevance, kind="stable")[:MOST_COMPARED]
    rows = np.arange(min(len(trial.rows), MOST_ROWS))
    shares = trial.inputs.matrix(trial.response, rows, places)[rows]
    order = mrmr_order(relevance[places], np.abs(correlations(standardised(shares))))
    return Vote.of_order(METHOD, places[order], len(relevance), len(rows))


def mrmr_order(relevance: np.ndarray, redundancy: np.ndarray) -> list[int]:
    order: list[int] = []
    overlap, left = np.zeros(len(relevance)), np.maximum(relevance, 0)
    for step in range(len(relevance)):
        best = int((left / np.maximum(overlap / max(step, 1), LEAST_REDUNDANCY)).argmax())
        order.append(best)
        overlap += redundancy[best]
        left[best] = -np.inf
    return order
