"""Importance in gradient-boosted trees."""

import numpy as np

from featureaudit.ranking.selection import Selection
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method

METHOD = Method(
    key="boosting",
    title="Gradient boosting",
    family="embedded",
    description="The loss that the feature's splits remove in gradient-boosted trees, with the "
    "best scaled to 100.",
)


def vote(selection: Selection) -> Vote:
    fitted, study = selection.everything[selection.boosting], selection.study
    place_of = {column: place for place, column in enumerate(study.trial.columns)}
    gains = np.full((len(fitted.fits), len(place_of)), np.nan)
    for own, columns, fit in zip(gains, fitted.columns, fitted.fits, strict=True):
        own[[place_of[column] for column in columns]] = fit.importances
    # With many rows, not every fold has a fit of its own.
    each = gains[np.arange(len(study.runs)) % len(gains)]
    return Vote.of_folds(METHOD, each, len(selection.trial.rows), scaled=True)
