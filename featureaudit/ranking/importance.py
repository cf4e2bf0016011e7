"""The votes that the study's forests give at no further cost in fitting."""

import numpy as np

from featureaudit.models.trial import MANY_CLASSES
from featureaudit.ranking import boosting
from featureaudit.ranking.standings import Standings
from featureaudit.ranking.study import FoldFit, Study
from featureaudit.ranking.vote import Vote, countdown
from featureaudit.result import Exhibit, Method, Plot, Series

FOREST = Method(
    key="forest",
    title="Random forest",
    family="embedded",
    description="The impurity that the feature's splits remove beyond chance, in a forest of "
    "extremely randomised trees, with the best scaled to 100.",
)
PERMUTATION = Method(
    key="permutation",
    title="Permutation",
    family="embedded",
    description="The AUC or R² that the forest loses on held-out rows when the feature is "
    "shuffled. Features that can stand in for each other both look weak here.",
)
ELIMINATION = Method(
    key="elimination",
    title="Recursive elimination",
    family="wrapper",
    description="Refits the forest as the weakest features go, discounting those that stronger "
    "ones predict. The score counts down from 100 for the last survivor.",
)
MOST_DRAWN = 15


def forest_vote(study: Study) -> Vote:
    found = study.in_each_fold(lambda run, _: run.forest.importances)
    return Vote.of_folds(FOREST, found, len(study.trial.rows), scaled=True)


def elimination_vote(study: Study) -> Vote:
    width = len(study.trial.columns)
    whole, *folds = (
        countdown(run.order[: len(run.screen.candidates)], width)
        for run in (study.whole, *study.runs)
    )
    return Vote(ELIMINATION, whole, len(study.trial.rows), np.array(folds))


def permutation_vote(study: Study) -> Vote:
    response = study.trial.response
    most = study.trial.effort.tree_rows // 4 // (2 if response.classes > MANY_CLASSES else 1)

    def losses(run: FoldFit, seed: int) -> np.ndarray:
        test = response.thinned(run.fold.test, most)
        held = np.ascontiguousarray(run.matrix[test])
        shuffled = held[np.random.default_rng(seed).permutation(len(test))]
        width = held.shape[1]
        rivals = np.tile(held, (width + 1, 1, 1))  # The last stays as it is.
        rivals[np.arange(width), :, np.arange(width)] = shuffled.T
        predicted = run.forest.predict(rivals.reshape(-1, width))
        predicted = predicted.reshape(width + 1, len(test), *predicted.shape[1:])
        scores = response.score(predicted, test, run.fold.train)
        return scores[-1] - scores[:-1]

    rows = sum(min(len(run.fold.test), most) for run in study.runs)
    return Vote.of_folds(PERMUTATION, study.in_each_fold(losses), rows)


def exhibits(standings: Standings) -> list[Exhibit]:
    """None if nothing is selected: scaled to 100, noise would look important."""
    if not len(standings.selected):
        return []
    votes = [vote for vote in standings.votes if vote.method in (FOREST, boosting.METHOD)]
    scores = np.nan_to_num([vote.scores for vote in votes])
    drawn = np.argsort(-scores.sum(axis=0), kind="stable")[:MOST_DRAWN]
    plot = Plot(
        title="Importance, with the best scaled to 100",
        series=tuple(
            Series(name=vote.method.title, style="bar", y=tuple(each[drawn].tolist()))
            for vote, each in zip(votes, scores, strict=True)
        ),
        categories=tuple(standings.columns[place].name for place in drawn),
        y_label="Importance",
        side_by_side=True,
        horizontal=True,
        reading=f"The models lean most on {standings.columns[drawn[0]].name}.",
    )
    return [
        Exhibit(key="importance", section="ranking", title="What the models use", charts=(plot,))
    ]
