"""Ranks and selects the features, without those that triage has set aside."""

import math
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.models.quiet import load_models, quietly
from featureaudit.models.scoring import NO_MODELS, ModelData
from featureaudit.phrasing import counted
from featureaudit.ranking import clusters, consensus, information, questions, supervised
from featureaudit.ranking.information import Figures
from featureaudit.ranking.scores import assess
from featureaudit.ranking.standings import Standings
from featureaudit.ranking.vote import Vote
from featureaudit.result import Combination, Exhibit, Method, Question, Ranked, Score, Scores
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.triage.triage import Triaged


@dataclass(frozen=True)
class Ranking:
    ranking: tuple[Ranked, ...]  # Best first, then those set aside.
    methods: tuple[Method, ...] = ()
    selected: tuple[str, ...] = ()  # Empty with no target, and if nothing predicts it.
    scores: Scores = field(default_factory=Scores)
    exhibits: tuple[Exhibit, ...] = ()
    combinations: tuple[Combination, ...] = ()
    questions: tuple[Question, ...] = ()
    idle: dict[str, str] = field(default_factory=dict)  # The features that can go, and why.
    calendar: tuple[str, ...] | None = None  # The parts of the time that gain, if they were tried.


def rank_features(scan: Scan, depth: Depth, done: Triaged) -> Ranking:
    data = ModelData.of(scan, depth) if scan.target else None
    scan = (data.scan if data else scan).setting_aside(done.excluded)
    if depth != "quick":
        load_models()
    with quietly():
        figures = information.measure(scan)
        standings = (
            supervised.rank(scan, data, done.leaks, figures)
            if data and scan.usable
            else _unsupervised(scan, depth, figures)
        )
        asked = questions.ask(scan, standings, figures, done)
        leaky = _leaky_score(scan, standings, done)
    exhibits = [replace(exhibit, sampled=standings.sampled) for exhibit in standings.exhibits]
    entries = {
        column: _entry(column, figures[column])
        for column in sorted(scan.features, key=lambda column: column.position)
    }
    ranked: list[Ranked] = []
    if standings.votes:
        ranks = standings.ranks()
        ranges = consensus.rank_ranges(standings.votes, standings.proven(), ranks)
        ranked = _ranked(
            standings, [entries.pop(column) for column in standings.columns], ranks, ranges
        )
        if len(standings.votes) > 1 and len(ranks) > 1:
            names = [column.name for column in standings.columns]
            disputes = consensus.exhibit(standings.votes, names, ranks, ranges)
            exhibits.append(replace(disputes, sampled=standings.sampled))
    aside = [replace(e, set_aside=_why_set_aside(done, c)) for c, e in entries.items()]
    selected = {standings.columns[place].name for place in standings.selected}
    return Ranking(
        ranking=(*ranked, *aside),
        methods=standings.account(),
        selected=tuple(entry.column for entry in ranked if entry.column in selected),
        scores=replace(standings.scores, leaky=leaky),
        exhibits=tuple(exhibits),
        combinations=standings.combinations,
        questions=asked,
        idle=_idle(standings),
        calendar=standings.calendar,
    )


def _unsupervised(scan: Scan, depth: Depth, figures: dict[Column, Figures]) -> Standings:
    columns = scan.usable
    if not columns:
        methods = supervised.METHODS if scan.target else (clusters.METHOD,)
        return Standings(columns, methods, not_run="No usable feature is left.")
    try:
        if depth == "quick":
            raise NotRun(NO_MODELS)
        vote, exhibit = clusters.cluster(scan, depth)
    except NotRun as reason:
        entropies = np.array([figures[column].entropy for column in columns])
        vote = Vote(information.ENTROPY, entropies, scan.rows)
        return Standings(columns, (vote.method, clusters.METHOD), [vote], not_run=str(reason))
    sampled = vote.rows < scan.rows
    return Standings(columns, (vote.method,), [vote], exhibits=[exhibit], sampled=sampled)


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
    standings: Standings, entries: list[Ranked], ranks: np.ndarray, ranges: np.ndarray | None
) -> list[Ranked]:
    votes = [(v.method.key, v.scores.tolist(), v.ranks.tolist()) for v in standings.votes]
    found, selection = [], standings.selection
    for rank, place in enumerate(np.argsort(ranks).tolist(), start=1):
        given = [(key, s[place], r[place]) for key, s, r in votes if not math.isnan(s[place])]
        entry = replace(
            entries[place],
            rank=rank,
            scores={key: score for key, score, _ in given},
            ranks={key: own for key, _, own in given},
            rank_range=None if ranges is None else tuple(ranges[place].tolist()),
            association=standings.associations[place] if standings.associations else "",
            chosen=float(selection.frequencies[place]) if selection and selection.size else None,
            boruta=standings.boruta.get(place),
        )
        found.append(entry)
    return found


def _why_set_aside(done: Triaged, column: Column) -> str:
    if column.name in done.excluded:
        return done.excluded[column.name].cause
    return column.kind if column.kind in ("nested", "empty") else "constant"


def _leaky_score(scan: Scan, standings: Standings, done: Triaged) -> Score | None:
    leaks = [c for c in scan.features if c.name in done.leaks and c.varies]
    if not (leaks and standings.selection):
        return None
    return assess(standings.selection.trial, [*scan.usable, *leaks]).score()


def _idle(standings: Standings) -> dict[str, str]:
    idle, selection = standings.idle, standings.selection
    if not (idle and selection):
        return {}
    others = f" and {counted(len(idle.places) - 1, 'other')} like it" * (len(idle.places) > 1)
    linear, boosted = (
        selection.assess(learner, idle.others).value - best.value
        for learner, best in selection.everything.items()
    )
    reason = (
        f"It adds little. Without it{others}, the held-out {selection.trial.response.metric} moves "
        f"by {boosted:+.3f} for boosted trees, and {linear:+.3f} for a linear model."
    )
    return {standings.columns[place].name: reason for place in sorted(idle.places)}


def unranked(scan: Scan, done: Triaged) -> Ranking:
    """What remains to be said if the ranking fails."""
    causes = {name: why.cause for name, why in done.excluded.items()}
    return Ranking(
        tuple(
            Ranked(column=c.name, rank=None, set_aside=causes.get(c.name, ""))
            for c in scan.features
        )
    )
