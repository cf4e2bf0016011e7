"""Ranks and selects the features, once the checks have set the leaks aside."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from featureaudit.errors import NotRun
from featureaudit.models.quiet import load_models, quietly
from featureaudit.models.scoring import NO_MODELS, held_out_score
from featureaudit.ranking import clusters, consensus, information, supervised
from featureaudit.ranking.ballot import Ballot
from featureaudit.ranking.information import Figures
from featureaudit.ranking.vote import Vote
from featureaudit.result import Combination, Exhibit, Method, Ranked, Score, Scores
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

SET_ASIDE_KINDS = {
    "identifier": "identifier",
    "text": "free text",
    "nested": "nested",
    "empty": "empty",
}


@dataclass(frozen=True)
class Analysis:
    ranking: tuple[Ranked, ...]  # Best first, then those set aside.
    methods: tuple[Method, ...] = ()
    selected: tuple[str, ...] = ()  # Empty with no target, and if nothing predicts it.
    scores: Scores = field(default_factory=Scores)
    exhibits: tuple[Exhibit, ...] = ()
    combinations: tuple[Combination, ...] = ()


def analyse(evidence: Evidence) -> Analysis:
    if evidence.settings.depth != "quick":
        load_models()
    with quietly():
        figures = information.measure(evidence)
        ballot = _ballot(evidence, figures)
    exhibits = [replace(exhibit, sampled=ballot.sampled) for exhibit in ballot.exhibits]
    entries = {column: _entry(column, figures[column]) for column in evidence.features}
    ranked: list[Ranked] = []
    if ballot.votes:
        ranks = ballot.ranks()
        ranges = consensus.rank_ranges(ballot.votes, ballot.proven(), ranks)
        ranked = _ranked(ballot, [entries.pop(column) for column in ballot.columns], ranks, ranges)
        if len(ballot.votes) > 1 and len(ranks) > 1:
            names = [column.name for column in ballot.columns]
            disputes = consensus.exhibit(ballot.votes, names, ranks, ranges)
            exhibits.append(replace(disputes, sampled=ballot.sampled))
    aside = [replace(e, set_aside=_why_set_aside(evidence, c)) for c, e in entries.items()]
    selected = {ballot.columns[place].name for place in ballot.selected}
    return Analysis(
        ranking=(*ranked, *aside),
        methods=ballot.account(),
        selected=tuple(entry.column for entry in ranked if entry.column in selected),
        scores=replace(ballot.scores, leaky=_leaky_score(evidence)),
        exhibits=tuple(exhibits),
        combinations=ballot.combinations,
    )


def _ballot(evidence: Evidence, figures: dict[Column, Figures]) -> Ballot:
    columns = evidence.usable
    if not columns:
        methods = supervised.METHODS if evidence.target else (clusters.METHOD,)
        return Ballot(columns, methods, not_run="No usable feature is left.")
    if evidence.target:
        return supervised.rank(evidence, figures)
    try:
        if evidence.settings.depth == "quick":
            raise NotRun(NO_MODELS)
        vote, exhibit = clusters.cluster(evidence)
    except NotRun as reason:
        entropies = np.array([figures[column].entropy for column in columns])
        vote = Vote(information.ENTROPY, entropies, evidence.rows)
        return Ballot(columns, (vote.method, clusters.METHOD), [vote], not_run=str(reason))
    sampled = vote.rows < evidence.rows
    return Ballot(columns, (vote.method,), [vote], exhibits=[exhibit], sampled=sampled)


def _entry(column: Column, figures: Figures) -> Ranked:
    return Ranked(
        column=column.name,
        rank=None,
        entropy=figures.entropy,
        mutual_information=figures.mutual,
        gain_ratio=figures.gain_ratio,
        adjusted_information=figures.adjusted,
        sampled=figures.sampled,
    )


def _ranked(
    ballot: Ballot, entries: list[Ranked], ranks: np.ndarray, ranges: np.ndarray | None
) -> list[Ranked]:
    votes = [(v.method.key, v.scores.tolist(), v.ranks.tolist()) for v in ballot.votes]
    found = []
    for rank, place in enumerate(np.argsort(ranks).tolist(), start=1):
        given = [(key, s[place], r[place]) for key, s, r in votes if not math.isnan(s[place])]
        entry = replace(
            entries[place],
            rank=rank,
            scores={key: score for key, score, _ in given},
            ranks={key: own for key, _, own in given},
            rank_range=None if ranges is None else tuple(ranges[place].tolist()),
            association=ballot.associations[place] if ballot.associations else "",
            boruta=ballot.boruta.get(place),
        )
        found.append(entry)
    return found


def _why_set_aside(evidence: Evidence, column: Column) -> str:
    if column.name in evidence.leaks:
        return "leak"
    if column.kind in SET_ASIDE_KINDS:
        return SET_ASIDE_KINDS[column.kind]
    if not column.varies:
        return "constant"
    family, _, check = evidence.dropped[column.name].check.partition("/")
    return "duplicate" if family == "redundancy" else check.replace("-", " ")


def _leaky_score(evidence: Evidence) -> Score | None:
    leaks = [column for column in evidence.features if column.name in evidence.leaks]
    with suppress(NotRun):
        return held_out_score(evidence, [*evidence.usable, *leaks]) if leaks else None
    return None
