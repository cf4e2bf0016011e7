"""Forward selection: add whichever feature raises the held-out score most."""

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.ranking.study import Study
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method

METHOD = Method(
    key="forward",
    title="Forward selection",
    family="wrapper",
    description="Starts with nothing and adds the feature that raises a small forest's held-out "
    "score most, while any does. The score counts down from 100 for the first one added.",
)
MOST_TRIED = 20
MOST_STEPS = 12
FOLDS = 4


def vote(study: Study) -> Vote:
    trial = study.trial
    if not trial.effort.costly:
        raise NotRun("It runs in a deep audit (--depth deep).")
    left, folds = study.whole.order[:MOST_TRIED].tolist(), trial.folds.each[:FOLDS]
    places = np.array(left)
    matrices = [trial.inputs.matrix(trial.response, fold.train, places) for fold in folds]

    def score(chosen: list[int]) -> float:
        among = np.isin(places, chosen)
        pairs = zip(matrices, folds, strict=True)
        return float(np.mean([trial.rough_score(matrix[:, among], fold) for matrix, fold in pairs]))

    order: list[int] = []
    best = -np.inf
    while left and len(order) < MOST_STEPS:
        scores = [score([*order, place]) for place in left]
        if max(scores) <= best:
            break
        best = max(scores)
        order.append(left.pop(int(np.argmax(scores))))
    return Vote.of_order(METHOD, np.array(order), len(trial.columns), len(trial.rows))
