"""Ranking and selection for a target: the filters, then the models if they can be fitted."""

from collections.abc import Callable
from functools import partial

import numpy as np

from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.models.inputs import Inputs
from featureaudit.models.quiet import in_parallel
from featureaudit.models.response import Response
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
from featureaudit.ranking.standings import Standings
from featureaudit.ranking.study import Study
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method, Scores
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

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


def rank(scan: Scan, depth: Depth, figures: dict[Column, information.Figures]) -> Standings:
    columns, rows = scan.usable, Trial.rows_of(scan, depth)
    standings = Standings(columns, METHODS, information.votes(columns, figures))
    response = Response.of_target(scan, rows)
    vote, standings.associations, chances = association.associate(columns, rows, response)
    standings.votes.append(vote)
    trial = None
    try:
        trial = Trial.of(scan, columns, depth)
        standings.votes += [own_score.vote(trial), mrmr.vote(trial, standings.votes[0].scores)]
        if depth == "quick":
            raise NotRun(NO_MODELS)
    except NotRun as reason:
        standings.not_run = str(reason)
        inputs = trial.inputs if trial else Inputs.of(columns, rows)
        standings.selected = model_free.select(columns, inputs, response, figures, chances)
        standings.exhibits.append(model_free.exhibit(len(standings.selected), standings.not_run))
    else:
        _add_models(scan, Study.of(trial), standings)
    return standings


def _add_models(scan: Scan, study: Study, standings: Standings) -> None:
    trial, occam = study.trial, curve.SizeCurve.of(study)
    # Only the wrappers need the run on all the rows, so it overlaps with the other methods.
    embedded, wrappers = in_parallel(partial(_votes, study), ("embedded", "wrapper"))
    standings.study, standings.selected = study, study.whole.order[: occam.chosen]
    for found in (*embedded, *wrappers):
        if isinstance(found, NotRun):
            standings.not_run = str(found)
            continue
        standings.votes.append(found)
        if found.method is boruta.METHOD:
            standings.boruta = boruta.verdicts(found.scores, trial.effort.boruta_rounds)

    standings.exhibits += [curve.exhibit(occam), *importance.exhibits(standings)]
    leaders = np.argsort(standings.ranks()).tolist() if occam.chosen else []
    if scored := pairs.score_pairs(study, leaders):
        standings.exhibits.append(pairs.exhibit(scored, trial.response.metric))
    standings.exhibits.append(baselines.exhibit(study, occam))
    if occam.chosen:
        standings.exhibits += tree_rules.exhibits(scan, study, occam.chosen)
        standings.combinations = combinations.suggest(study, occam.chosen)
    standings.scores = Scores(
        honest=occam.score(len(trial.columns)),
        selected=occam.score(occam.chosen) if occam.chosen else None,
    )
    standings.sampled = len(trial.rows) < int(scan.need_target().bin_rows[:-1].sum())


def _votes(study: Study, family: str) -> list[Vote | NotRun]:
    found: list[Vote | NotRun] = []
    for vote in (vote for method, vote in MODEL_METHODS if method.family == family):
        try:
            found.append(vote(study))
        except NotRun as reason:
            found.append(reason)
    return found
