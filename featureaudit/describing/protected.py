"""The groups of each protected column: their rows, missing values, outcomes and scores."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from featureaudit.config.settings import Settings
from featureaudit.describing import outcome
from featureaudit.describing.bins import ShownBins, shown_bins
from featureaudit.errors import NotRun
from featureaudit.models.scoring import scores_by_level
from featureaudit.result import Figure, Protected, Score, Subgroup
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


def protected_groups(
    scan: Scan, names: Collection[str], settings: Settings
) -> tuple[Protected, ...]:
    """`scan` has the columns set aside that the audit's model goes without."""
    columns = (column for column in scan.columns if column.name in names)
    return tuple(_groups(scan, column, settings) for column in columns)


def _groups(scan: Scan, column: Column, settings: Settings) -> Protected:
    shown = shown_bins(column)
    if column.ordered and column.distinct > 10 and column.name not in settings.edges:
        shown = shown.banded()  # Ten bins of age would leave each too few rows for a score.
    groups, size = shown.of[column.codes], len(shown.names)
    scores: dict[int, Score] = {}
    with suppress(NotRun):
        scores = scores_by_level(
            scan, scan.usable, settings.depth, column, lambda c: shown.of[c.codes]
        )
    rows, outcomes = shown.summed(column.bin_rows).tolist(), _outcomes(scan, shown, groups)
    missing = _missing(scan, [c for c in scan.usable if c is not column], groups, size)
    return Protected(
        column=column.name,
        groups=tuple(
            Subgroup(
                label=label,
                rows=rows[place],
                missing=missing[place],
                outcome=outcomes[place],
                score=scores.get(place),
            )
            for place, label in enumerate(shown.names)
            if rows[place]
        ),
    )


def _outcomes(scan: Scan, shown: ShownBins, groups: np.ndarray) -> list[Figure]:
    if scan.classifies:
        return outcome.rates(outcome.event_of(scan)[0], shown.summed(shown.column.target_table))
    size = len(shown.names)
    return outcome.means(scan, groups, size) if scan.target else [None] * size


def _missing(scan: Scan, features: Sequence[Column], groups: np.ndarray, size: int) -> list[Figure]:
    """The share of the features' cells."""
    rows = scan.uniform()
    gaps = np.zeros(len(groups[rows]))
    for feature in (feature for feature in features if feature.bin_rows[-1]):
        gaps += (feature.codes[rows] == feature.size - 1) / len(features)
    sums, counts = (np.bincount(groups[rows], weights, size) for weights in (gaps, None))
    return outcome.ratios(sums, counts)
