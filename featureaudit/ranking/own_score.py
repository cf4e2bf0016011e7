"""Each feature's held-out score on its own, from the training rows' mean target in its bins."""

import numpy as np

from featureaudit.models.binned import bin_sums, bins_for, blocks, cut
from featureaudit.models.folds import Fold
from featureaudit.models.response import Response
from featureaudit.models.trial import Trial
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method

METHOD = Method(
    key="own_score",
    title="Own score",
    family="filter",
    description="The feature's held-out AUC or R² alone, predicting each row by the training "
    "rows in the same bin.",
)
SMOOTHING_ROWS = 3


def vote(trial: Trial) -> Vote:
    scores = [
        own_scores(trial.inputs.matrix(trial.response, fold.train).T, trial.response, fold)
        for fold in trial.folds.each
    ]
    return Vote.of_folds(METHOD, np.array(scores), len(trial.rows))


def own_scores(shares: np.ndarray, response: Response, fold: Fold) -> np.ndarray:
    """Of each row of a columns × rows matrix. Only the bins' totals are needed, not the rows'."""
    bins, found = bins_for(len(fold.train)), []
    for block in blocks(len(shares), shares.shape[1] + bins * bins * response.classes // 4):
        codes = cut(shares[block], bins)
        counts, sums = bin_sums(codes.take(fold.train, axis=1), bins, response, fold.train)
        guess = sums[0].sum(axis=0) / len(fold.train)
        lift = (sums - counts * guess) / (counts + SMOOTHING_ROWS)
        counts, sums = bin_sums(codes.take(fold.test, axis=1), bins, response, fold.test)
        if response.classes:
            found.append(_auc_of_bins(lift, sums, counts - sums))
        else:
            saved = (2 * lift * (sums - counts * guess) - counts * lift**2).sum(axis=(1, 2))
            found.append(saved / ((response.values[fold.test] - guess) ** 2).sum())
    return np.concatenate(found)


def _auc_of_bins(lift: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """All are columns × bins × classes."""
    pairs = positive[0].sum(axis=0) * negative[0].sum(axis=0)
    ahead = np.sign(lift[:, :, None] - lift[:, None])
    lead = np.einsum("cak,cabk,cbk->ck", positive.astype(float), ahead, negative.astype(float))
    return 0.5 + (lead[:, pairs > 0] / pairs[pairs > 0]).mean(axis=1) / 2
