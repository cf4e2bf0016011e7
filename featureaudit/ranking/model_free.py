"""A selection that needs no model: for the quick depth, and for tables too small for folds."""

from collections.abc import Sequence

import numpy as np

from featureaudit.models.inputs import Inputs
from featureaudit.models.novelty import by_novelty
from featureaudit.models.response import Response
from featureaudit.models.screen import CANDIDATES, MOST_ROWS, screen
from featureaudit.phrasing import counted, percent
from featureaudit.ranking.information import Figures
from featureaudit.result import Exhibit
from featureaudit.scanning.column import Column
from featureaudit.stats.pairwise import correlations, standardised

# Of selecting anything for an unrelated target, by each test. Sparse tables raise the true rate.
FALSE_ALARM_RATE = 0.002
COVERED = 0.95
LOPSIDED = 0.8  # With this share of the rows in one bin, a rank test's p-value is far too small.


def select(
    columns: Sequence[Column],
    inputs: Inputs,
    response: Response,
    figures: dict[Column, Figures],
    chances: np.ndarray,
) -> np.ndarray:
    """The places chosen, best first. `chances` are the p-values of the association tests."""
    rows = np.arange(len(response.values))
    matrix = inputs.matrix(response, rows)
    screened = screen(matrix, response, rows)
    rate = FALSE_ALARM_RATE / len(columns)
    p_values = np.array([figures[column].p_value for column in columns])
    spread = np.array([c.ordered and c.bin_rows.max() < LOPSIDED * c.rows for c in columns])
    related = (p_values < rate) | (spread & (chances < rate))
    worth = np.maximum(screened.alone, 0) * related + screened.paired
    places = screened.order[worth[screened.order] > 0][:CANDIDATES]
    if not len(places):
        return places
    order, added = by_novelty(worth[places], correlations(standardised(matrix[:MOST_ROWS, places])))
    return places[order[: np.searchsorted(added.cumsum(), COVERED * added.sum()) + 1]]


def exhibit(selected: int, reason: str) -> Exhibit:
    return Exhibit(
        key="model-free-selection",
        section="ranking",
        title="Selected without a model",
        text=(
            f"{reason} So a rule chose {counted(selected, 'feature')}, and no held-out score "
            "vouches for them.",
            "Of the features related to the target beyond chance, alone or in a pair, it takes "
            f"the strongest until they hold {percent(COVERED)} of the total. What a feature shares "
            "with a stronger one does not count.",
        ),
        figures={"selected": selected},
    )
