"""The scores that a report leads with."""

from collections.abc import Iterator

from featureaudit.models.learners import BOOSTED
from featureaudit.models.scoring import assess
from featureaudit.phrasing import counted
from featureaudit.ranking.power import detectable_auc, is_powerful
from featureaudit.ranking.selection import Idle, Selection
from featureaudit.result import Score, Scores

FEW_SEEN = 0.5  # Of the table's labelled rows.


def scores_of(selection: Selection, idle: Idle | None) -> Scores:
    """The first is what following the advice gives, so it is without the idle columns."""
    trial, columns = selection.trial, selection.study.trial.columns
    wide = len(columns) > BOOSTED.most_columns  # The folds have then screened them already.
    kept = (
        idle.boosted if idle else selection.everything[BOOSTED] if wide else assess(trial, columns)
    )
    honest = kept.score()
    selected = selection.first(BOOSTED, selection.size).score() if selection.size else None
    return Scores(honest=honest, selected=selected, caveats=tuple(_caveats(selection, honest)))


def _caveats(selection: Selection, score: Score) -> Iterator[str]:
    scan = selection.trial.scan
    if score.events and score.positive and not is_powerful(scan):
        yield (
            f"{counted(score.events, 'event')} are too few to judge the features: one with an AUC "
            f"under {detectable_auc(scan):.2f} can pass for noise, so none is dropped as useless."
        )
    if score.rows < FEW_SEEN * scan.need_target().bin_rows[:-1].sum():
        yield f"The model had {score.rows:,} of the rows; with all of them it may score higher."
