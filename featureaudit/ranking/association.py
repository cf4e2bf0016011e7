"""The correlation or test that suits the kinds of a feature and the target."""

from collections.abc import Sequence

import numpy as np

from featureaudit.models.binned import blocks
from featureaudit.models.inputs import rank_shares
from featureaudit.models.response import Response
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method
from featureaudit.scanning.column import Column
from featureaudit.stats.chi_square import upper_tail
from featureaudit.stats.counts import crosstab, dense_codes
from featureaudit.stats.effect_sizes import correlation_ratio, cramers_v
from featureaudit.stats.pairwise import between_groups

METHOD = Method(
    key="association",
    title="Association",
    family="filter",
    description="From 0 to 1: Spearman's ρ for two numbers, the correlation ratio η of the ranks "
    "(with the Kruskal–Wallis test) for a number and labels, and Cramér's V (with the χ² test) "
    "for two sets of labels. η and V are corrected for bias.",
)
SMALLEST_P = 0.001

Tests = tuple[np.ndarray, np.ndarray, np.ndarray]  # Effect, chi-square and degrees of freedom.


def associate(
    columns: Sequence[Column], rows: np.ndarray, response: Response
) -> tuple[Vote, list[str], np.ndarray]:
    """The vote, each column's result in words, and its p-value."""
    found = np.zeros((3, len(columns)))
    numbers = np.flatnonzero([column.ordered for column in columns])
    for block in blocks(len(numbers), len(rows)):
        ranks = rank_shares(np.array([columns[place].values[rows] for place in numbers[block]]))
        if response.classes:
            found[:, numbers[block]] = kruskal_wallis(ranks, response.values)
        else:
            found[:, numbers[block]] = spearman(ranks, response.values)
    target_ranks = rank_shares(response.values[None].astype(float))
    for place in np.setdiff1d(np.arange(len(columns)), numbers):
        codes, size = dense_codes(columns[place].values[rows])
        if response.classes:
            found[:, place] = chi_square_test(
                crosstab(codes, response.values, (size, response.classes))
            )
        else:
            found[:, place] = np.ravel(kruskal_wallis(target_ranks, codes))
    effects = found[0]
    chances = np.array([upper_tail(max(int(freedom), 1), value) for _, value, freedom in found.T])
    names = ("Cramér's V", "η") if response.classes else ("η", "Spearman's ρ")
    words = [
        f"{names[column.ordered]} = {effect:.2f}, "
        + (f"p < {SMALLEST_P}" if chance < SMALLEST_P else f"p = {chance:.2g}")
        for column, effect, chance in zip(columns, effects.tolist(), chances.tolist(), strict=True)
    ]
    return Vote(METHOD, np.abs(effects), len(rows)), words, chances


def spearman(ranks: np.ndarray, numbers: np.ndarray) -> Tests:
    """Of each row of `rank_shares` with the numbers, where both are present."""
    present = ranks >= 0
    _, codes, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    # The numbers are ranked afresh among each column's own rows.
    ends, order = counts.cumsum(), np.argsort(codes, kind="stable")
    upto = present[:, order].cumsum(axis=1, dtype=np.float32)[:, ends - 1]
    middles = upto - np.diff(upto, axis=1, prepend=np.float32(0)) / 2
    rows = upto[:, -1:]
    own, other = (ranks - 0.5) * present, (middles[:, codes] / np.maximum(rows, 1) - 0.5) * present
    scale = np.sqrt((own**2).sum(axis=1) * (other**2).sum(axis=1))
    rho = (own * other).sum(axis=1) / np.where(scale > 0, scale, np.inf)
    return rho, np.maximum(rows[:, 0] - 1, 0) * rho**2, np.ones(len(rho))


def kruskal_wallis(ranks: np.ndarray, groups: np.ndarray) -> Tests:
    """Of each row of `rank_shares` with the dense codes `groups`: Kelley's ε, and Kruskal's H."""
    share, rows, filled = between_groups(groups, np.where(ranks < 0, np.nan, ranks - 0.5).T)
    return correlation_ratio(share, rows, filled), share * np.maximum(rows - 1, 0), filled - 1


def chi_square_test(table: np.ndarray) -> tuple[float, float, int]:
    """Cramér's V and χ², of a table with no empty row or column."""
    total, (height, width) = table.sum(), table.shape
    ratios = table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))
    statistic, freedom = max(total * (ratios.sum() - 1), 0), (height - 1) * (width - 1)
    return float(cramers_v(statistic / total, total, height, width)), statistic, freedom
