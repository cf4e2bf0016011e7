"""Ranking and selection for a target: the filters, then the models if they can be fitted."""

from collections.abc import Callable
from functools import partial

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.models.inputs import Inputs
from featureaudit.models.outcome import Outcome
from featureaudit.models.quiet import in_parallel
from featureaudit.models.scoring import NO_MODELS
from featureaudit.models.trial import Trial
from featureaudit.ranking import (
    association,
    baselines,
    boosting,
    boruta,
    combinations,
    curve,
    forward,
    importance,
    information,
    linear,
    model_free,
    mrmr,
    own_score,
    pairs,
    tree_rules,
)
from featureaudit.ranking.ballot import Ballot
from featureaudit.ranking.study import Study
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method, Scores
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

MODEL_METHODS: list[tuple[Method, Callable[[Study], Vote]]] = [
    (importance.FOREST, importance.forest_vote),
    (boosting.METHOD, boosting.vote),
    (importance.PERMUTATION, importance.permutation_vote),
    (linear.LASSO, linear.lasso_vote),
    (linear.RIDGE, linear.ridge_vote),
    (boruta.METHOD, boruta.vote),
    (importance.ELIMINATION, importance.elimination_vote),
    (forward.METHOD, forward.vote),
]
METHODS = (
    information.METHOD,
    information.GAIN_RATIO,
    association.METHOD,
    own_score.METHOD,
    mrmr.METHOD,
    *(method for method, _ in MODEL_METHODS),
)


def rank(evidence: Evidence, figures: dict[Column, information.Figures]) -> Ballot:
    columns, rows = evidence.usable, Trial.rows_of(evidence)
    ballot = Ballot(columns, METHODS, information.votes(columns, figures))
    outcome = Outcome.of_target(evidence, rows)
    vote, ballot.associations, chances = association.associate(columns, rows, outcome)
    ballot.votes.append(vote)
    trial = None
    try:
        trial = Trial.of(evidence, columns)
        ballot.votes += [own_score.vote(trial), mrmr.vote(trial, ballot.votes[0].scores)]
        if evidence.settings.depth == "quick":
            raise NotRun(NO_MODELS)
    except NotRun as reason:
        ballot.not_run = str(reason)
        inputs = trial.inputs if trial else Inputs.of(columns, rows)
        ballot.selected = model_free.select(columns, inputs, outcome, figures, chances)
        ballot.exhibits.append(model_free.exhibit(len(ballot.selected), ballot.not_run))
    else:
        _add_models(evidence, Study.of(trial), ballot)
    return ballot


def _add_models(evidence: Evidence, study: Study, ballot: Ballot) -> None:
    trial, occam = study.trial, curve.Curve.of(study)
    # Only the wrappers need the run on all the rows, so it overlaps with the other methods.
    embedded, wrappers = in_parallel(partial(_votes, study), ("embedded", "wrapper"))
    ballot.selected = study.whole.order[: occam.chosen]
    for found in (*embedded, *wrappers):
        if isinstance(found, NotRun):
            ballot.not_run = str(found)
            continue
        ballot.votes.append(found)
        if found.method is boruta.METHOD:
            ballot.boruta = boruta.verdicts(found.scores, trial.effort.boruta_rounds)

    ballot.exhibits += [curve.exhibit(occam), *importance.exhibits(ballot)]
    leaders = np.argsort(ballot.ranks()).tolist() if occam.chosen else []
    if scored := pairs.score_pairs(study, leaders):
        ballot.exhibits.append(pairs.exhibit(scored, trial.outcome.metric))
    ballot.exhibits.append(baselines.exhibit(study, occam))
    if occam.chosen:
        ballot.exhibits += tree_rules.exhibits(evidence, study, occam.chosen)
        ballot.combinations = combinations.suggest(study, occam.chosen)
    ballot.scores = Scores(
        honest=occam.score(len(trial.columns)),
        selected=occam.score(occam.chosen) if occam.chosen else None,
    )
    ballot.sampled = len(trial.rows) < int(evidence.need_target().bin_rows[:-1].sum())


def _votes(study: Study, family: str) -> list[Vote | NotRun]:
    found: list[Vote | NotRun] = []
    for vote in (vote for method, vote in MODEL_METHODS if method.family == family):
        try:
            found.append(vote(study))
        except NotRun as reason:
            found.append(reason)
    return found
