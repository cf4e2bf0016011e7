"""The scores that a report leads with."""

from collections.abc import Iterator, Sequence

import numpy as np

from featureaudit.analyses.calendar import part_values, telling_parts
from featureaudit.models.assessment import Assessment
from featureaudit.models.learners import BOOSTED
from featureaudit.models.trial import Trial
from featureaudit.phrasing import counted
from featureaudit.ranking.power import detectable_auc, is_powerful
from featureaudit.ranking.selection import Idle, Selection
from featureaudit.result import Score, Scores
from featureaudit.scanning.column import Column

FEW_SEEN = 0.5  # Of the table's labelled rows.
# On few rows, the luck of one split moves a score by 0.01, so it is repeated up to this many.
REPEATED_ROWS, MOST_REPEATS = 2_400, 3


def assess(trial: Trial, columns: Sequence[Column]) -> Assessment:
    repeats = min(REPEATED_ROWS // len(trial.rows), MOST_REPEATS)
    folds = [*trial.scored_folds, *trial.folds.repeated(repeats)[len(trial.folds.each) :]]
    return Assessment.of(trial, BOOSTED, ((fold, columns) for fold in folds))


def scores_of(selection: Selection, idle: Idle | None) -> tuple[Scores, tuple[str, ...]]:
    """What following the advice gives, and the parts of the time column that it adds."""
    trial, columns = selection.trial, selection.study.trial.columns
    if idle:
        kept = selection.assess(BOOSTED, idle.others)
    elif len(columns) > BOOSTED.most_columns:  # The folds have screened them already.
        kept = selection.first(BOOSTED, None)
    else:
        kept = assess(trial, columns)
    parts, kept = _with_calendar(kept)
    honest, selected = kept.score(), None
    if selection.size:
        selected = _adding(selection.first(BOOSTED, selection.size), parts).score()
    caveats = tuple(_caveats(selection, honest))
    return Scores(honest=honest, selected=selected, caveats=caveats), parts


def _with_calendar(plain: Assessment) -> tuple[tuple[str, ...], Assessment]:
    """A month can be related to the target only as the name of a past stretch, and then harms."""
    scan = plain.trial.scan
    best: tuple[tuple[str, ...], Assessment] = ((), plain)
    parts = tuple(telling_parts(scan, scan.time)) if scan.time and scan.time in scan.columns else ()
    for tried in filter(None, dict.fromkeys([tuple(p for p in parts if p != "month"), parts])):
        loss, error = (richer := _adding(plain, tried)).loss(best[1])
        if loss + error < 0:
            best = tried, richer
    return best


def _adding(plain: Assessment, parts: tuple[str, ...]) -> Assessment:
    time, rows = plain.trial.scan.time, plain.trial.rows
    if not (time and parts):
        return plain
    return plain.adding(np.array([part_values(time, rows, part) for part in parts]))


def _caveats(selection: Selection, score: Score) -> Iterator[str]:
    scan = selection.trial.scan
    if score.events and score.positive and not is_powerful(scan):
        yield (
            f"{counted(score.events, 'event')} are too few to judge the features: one with an AUC "
            f"under {detectable_auc(scan):.2f} can pass for noise, so none is dropped as useless."
        )
    if score.rows < FEW_SEEN * scan.need_target().bin_rows[:-1].sum():
        yield f"The model had {score.rows:,} of the rows; with all of them it may score higher."
