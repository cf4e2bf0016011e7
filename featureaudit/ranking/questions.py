"""The columns to ask about, since numbers cannot show when a value is recorded."""

from collections.abc import Sequence

import numpy as np

from featureaudit.models.inputs import Inputs
from featureaudit.models.response import Response
from featureaudit.ranking import boosting, importance, own_score
from featureaudit.ranking.ablation import scores_without
from featureaudit.ranking.information import Figures
from featureaudit.ranking.standings import Standings
from featureaudit.result import Question
from featureaudit.result.verdict import MOST_ASKED
from featureaudit.scanning.column import Column
from featureaudit.scanning.names import words_of
from featureaudit.scanning.scan import Scan
from featureaudit.stats.pairwise import correlations, standardised
from featureaudit.triage.triage import DUPLICATE, Triaged

ROWS = 2_000
MOST_COMPARED = 150  # Of each: ranked columns, spare copies and leaks.
TWINS = 0.8  # With this rank correlation, each holds about two thirds of the other.
# Reliance, strength alone and kinship with a leak each add up to 1 to a column's suspicion.
LOW_FINDING, SHARED_WORD = 0.5, 0.25
SUSPECT = 0.5  # From here a column is asked about even if the selection does without it.
BY_CHANCE = 0.01  # That any unrelated column is asked about.


def ask(
    scan: Scan, standings: Standings, figures: dict[Column, Figures], done: Triaged
) -> tuple[Question, ...]:
    """Declared columns are weighed too, and struck out last: so answers raise no new questions."""
    if scan.target is None or not standings.votes:
        return ()
    selected = {standings.columns[place] for place in standings.selected}
    places = np.argsort(standings.ranks())[: max(MOST_COMPARED, len(selected))]
    aside = sorted(scan.aside & figures.keys(), key=lambda c: (-c.share_explained, c.position))
    spares = [c for c in aside if done.excluded[c.name].cause == DUPLICATE][:MOST_COMPARED]
    leaking = done.leaks
    leaks = [column for column in aside if column.name in leaking][:MOST_COMPARED]
    columns = [*(standings.columns[place] for place in places), *spares]
    likeness, kinship = np.hsplit(
        _likeness(scan, [*columns, *leaks])[: len(columns)], [len(columns)]
    )
    twins = (likeness >= TWINS) | np.eye(len(columns), dtype=bool)

    # A model leans on one of two twins as chance has it, so each answers for both.
    reliance = np.pad(_reliance(standings)[places], (0, len(spares)))
    reliance = np.maximum(reliance, (twins * likeness**2 * reliance).max(axis=1))
    noted = _noted(done)
    marks = kinship.max(axis=1, initial=0) ** 2 + LOW_FINDING * np.array(
        [c.name in noted for c in columns]
    )
    alone = _scaled(np.array([figures[column].adjusted for column in columns]))
    suspicion = reliance + alone + marks + SHARED_WORD * _named_like(scan, columns, leaks)

    order = np.argsort(-suspicion, kind="stable")
    leading = suspicion >= min(SUSPECT, suspicion[order[:MOST_ASKED]].min())
    related = np.array([figures[c].p_value < BY_CHANCE / len(scan.usable) for c in columns])
    # With no model and no selection, nothing shows that the leading columns are idle.
    related |= not (standings.selection or selected)
    needed = np.array([c in selected for c in columns]) | (leading & related) | (marks >= SUSPECT)
    undeclared = np.array([column.name not in done.confirmed for column in columns])
    in_use = np.arange(len(columns)) < len(places)
    needed = twins[:, needed & in_use].any(axis=1) & undeclared
    # A spare copy is dropped, so it matters only while the column that it copies is in doubt.
    needed &= twins[:, needed & in_use].any(axis=1)
    asked = [place for place in order if needed[place]]
    groups = [[columns[o] for o in (p, *asked) if twins[p, o]] for p in asked]
    scores = scores_without(standings, groups[:MOST_ASKED])
    return tuple(
        Question(
            column=first.name,
            score_without=scores[at] if at < len(scores) else None,
            twins=tuple(column.name for column in group if column is not first),
        )
        for at, (first, *group) in enumerate(groups)
    )


def _scaled(scores: np.ndarray) -> np.ndarray:
    return np.maximum(scores, 0) / max(scores.max(), 1e-9)


def _reliance(standings: Standings) -> np.ndarray:
    """How much the models lean on each column; without models, how well it predicts alone."""
    if standings.selection:
        methods = (importance.FOREST, boosting.METHOD)
        return np.max([_scaled(standings.scores_of(method)) for method in methods], axis=0)
    own = standings.scores_of(own_score.METHOD)
    return _scaled(own - own.min())


def _likeness(scan: Scan, columns: Sequence[Column]) -> np.ndarray:
    """The size of each pair's rank correlation, with labels in order of their mean target."""
    rows = scan.labelled(ROWS)
    matrix = Inputs.of(columns, rows).matrix(Response.of_target(scan, rows), np.arange(len(rows)))
    return np.abs(np.nan_to_num(correlations(standardised(matrix))))


def _noted(done: Triaged) -> set[str]:
    """The columns that a leakage check has remarked on."""
    low = (f for f in done.findings if f.family == "leakage" and f.severity == "low")
    return {name for finding in low for name in finding.columns}


def _named_like(scan: Scan, columns: Sequence[Column], leaks: Sequence[Column]) -> np.ndarray:
    """Whether each shares a word with the name of the target or of a leak."""
    named = (scan.need_target(), *leaks)
    words = {word for column in named for word in words_of(column.name) if len(word) > 2}
    return np.array([not words.isdisjoint(words_of(column.name)) for column in columns])
