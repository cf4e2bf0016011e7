"""Ranking and selection for a target: the filters, then the models if they can be fitted."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.models.effort import EFFORTS
from featureaudit.models.quiet import in_parallel
from featureaudit.models.scoring import NO_MODELS, ModelData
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
from featureaudit.ranking.scores import scores_of
from featureaudit.ranking.selection import Selection
from featureaudit.ranking.standings import Standings
from featureaudit.ranking.study import Study
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

MODEL_METHODS: list[tuple[Method, Callable[[Study], Vote]]] = [
    (importance.FOREST, importance.forest_vote),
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
    boosting.METHOD,
    *(method for method, _ in MODEL_METHODS),
)


def rank(
    scan: Scan, data: ModelData, leaks: Collection[str], figures: dict[Column, information.Figures]
) -> Standings:
    columns = scan.usable
    standings = Standings(columns, METHODS, information.votes(columns, figures))
    kept = data.response.thinned(np.arange(len(data.rows)), EFFORTS[data.depth].rows)
    rows, response = data.rows[kept], replace(data.response, values=data.response.values[kept])
    vote, standings.associations, chances = association.associate(columns, rows, response)
    standings.votes.append(vote)
    try:
        whole = data.trial("usual", leaks)
        trial = whole.narrowed(columns)
        standings.votes += [own_score.vote(trial), mrmr.vote(trial, standings.votes[0].scores)]
        if data.depth == "quick":
            raise NotRun(NO_MODELS)
    except NotRun as reason:
        standings.not_run = str(reason)
        inputs = data.inputs.narrowed([data.columns.index(column) for column in columns], kept)
        standings.selected = model_free.select(columns, inputs, response, figures, chances)
        standings.exhibits.append(model_free.exhibit(len(standings.selected), standings.not_run))
    else:
        study = Study.of(trial)
        _add_models(scan, Selection(whole, study, curve.SizeCurve.of(study)), standings)
    return standings


def _add_models(scan: Scan, selection: Selection, standings: Standings) -> None:
    study, size = selection.study, selection.size
    trial = study.trial
    # Only the wrappers need the run on all the rows, so it overlaps with the other methods.
    embedded, wrappers = in_parallel(partial(_votes, study), ("embedded", "wrapper"))
    standings.selection, standings.selected = selection, selection.places
    standings.votes.append(boosting.vote(selection))
    for found in (*embedded, *wrappers):
        if isinstance(found, NotRun):
            standings.not_run = str(found)
            continue
        standings.votes.append(found)
        if found.method is boruta.METHOD:
            standings.boruta = boruta.verdicts(found.scores, trial.effort.boruta_rounds)
    standings.idle = selection.idle([p for p, v in standings.boruta.items() if v == "confirmed"])

    standings.exhibits += [curve.exhibit(selection.curve, size), *importance.exhibits(standings)]
    leaders = np.argsort(standings.ranks()).tolist() if size else []
    if scored := pairs.score_pairs(study, leaders):
        standings.exhibits.append(pairs.exhibit(scored, trial.response.metric))
    standings.exhibits.append(baselines.exhibit(selection))
    if size:
        standings.exhibits += tree_rules.exhibits(scan, study, size)
        standings.combinations = combinations.suggest(study, size)
    standings.scores, standings.calendar = scores_of(selection, standings.idle)
    standings.sampled = len(trial.rows) < int(scan.need_target().bin_rows[:-1].sum())


def _votes(study: Study, family: str) -> list[Vote | NotRun]:
    found: list[Vote | NotRun] = []
    for vote in (vote for method, vote in MODEL_METHODS if method.family == family):
        try:
            found.append(vote(study))
        except NotRun as reason:
            found.append(reason)
    return found
