"""Finds pairs of columns that tell more than their separate effects, with a few matrix products."""

from dataclasses import dataclass

import numpy as np

from featureaudit.models.binned import bins_for, cut
from featureaudit.models.response import Response
from featureaudit.stats.pairwise import rank_rows, standardised

MOST_PRODUCTS = 4_500_000_000  # Rows × columns², summed over the contrasts.
MOST_COLUMNS = 1_500
NARROW = 100  # Up to here, U-shapes and the gaps between look-alike columns are tried too.
MAIN_EFFECTS = 30
SHORTLIST = 100
MOST_PAIRS = 24
FALSE_ALARM_RATE = 0.01


@dataclass(frozen=True)
class Interaction:
    left: int
    right: int
    share: float  # Of the variance that the separate effects leave.


def find_pairs(
    shares: np.ndarray, response: Response, rows: np.ndarray, alone: np.ndarray
) -> list[Interaction]:
    """The pairs beyond chance, best first. `shares` is columns × those `rows`."""
    most = min(int((MOST_PRODUCTS / len(rows)) ** 0.5), MOST_COLUMNS)
    places = np.argsort(-alone, kind="stable")[:most]
    if len(places) < 2:
        return []
    shares, narrow = shares[places], len(places) <= NARROW
    contrasts = response.contrasts(rows, int(np.clip((most / len(places)) ** 2, 1, 3)))
    if not response.classes:
        contrasts = standardised(rank_rows(contrasts), 1)  # Outliers would drown the rest.
    straight = standardised(shares, 1)
    shapes = np.vstack([straight, standardised(np.abs(straight), 1)]) if narrow else straight
    strong = shares[:MAIN_EFFECTS][alone[places[:MAIN_EFFECTS]] * len(rows) > 10]
    found = []
    for contrast in contrasts:
        found += _products(shapes, _without_main_effects(contrast, strong), len(places))
        found += _gaps(straight, contrast) if narrow else []
    # A squared normal score passes 2 ln(tests / rate) less often than the rate.
    bar = 2 * np.log(len(shapes) ** 2 / 2 * len(contrasts) / FALSE_ALARM_RATE)
    best: dict[tuple[int, int], float] = {}
    for strength, a, b in sorted(found, reverse=True):
        if strength > bar and a != b:
            best.setdefault((min(places[a], places[b]), max(places[a], places[b])), strength)
    return [Interaction(int(a), int(b), z2 / len(rows)) for (a, b), z2 in best.items()][:MOST_PAIRS]


def _without_main_effects(contrast: np.ndarray, shares: np.ndarray) -> np.ndarray:
    residual = contrast.astype(float)
    codes = cut(shares, bins_for(len(contrast)))
    for column in (*codes, *codes):
        residual -= (np.bincount(column, residual) / (np.bincount(column) + 1))[column]
    return standardised(residual.astype(np.float32))


def _products(shapes: np.ndarray, residual: np.ndarray, width: int) -> list[tuple[float, int, int]]:
    """Squared normal scores of the residual against the product of two columns."""
    # Split by sign, the weighted product is two symmetric ones, at half the cost.
    weighted = shapes * np.sqrt(np.abs(residual))
    above, below = weighted.compress(residual > 0, axis=1), weighted.compress(residual < 0, axis=1)
    left, right = _largest(np.abs(above @ above.T - below @ below.T))
    strengths = _strengths(shapes[left] * shapes[right], residual)
    return list(zip(strengths.tolist(), left % width, right % width, strict=True))


def _gaps(straight: np.ndarray, contrast: np.ndarray) -> list[tuple[float, int, int]]:
    """What a straight line in two correlated columns explains beyond the sum of each alone."""
    rows = len(contrast)
    each, between = straight @ contrast / rows, straight @ straight.T / rows
    apart = each[:, None] ** 2 + each**2
    together = (apart - 2 * between * np.outer(each, each)) / np.maximum(1 - between**2, 1e-4)
    left, right = _largest(together - apart)
    gaps = straight[left] - np.sign(between[left, right, None]) * straight[right]
    strengths = np.minimum((together - apart)[left, right] * rows, _strengths(gaps, contrast))
    return list(zip(strengths.tolist(), left, right, strict=True))


def _strengths(patterns: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """Squared normal scores. With the larger of two variances, a few rare rows make no pattern."""
    variance = np.maximum(patterns**2 @ residual**2, (patterns**2).sum(axis=1))
    return (patterns @ residual) ** 2 / np.maximum(variance, 1e-6)


def _largest(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    left, right = np.triu_indices(len(matrix), 1)
    kept = min(SHORTLIST, len(left))
    top = np.argpartition(matrix[left, right], -kept)[-kept:]
    return left[top], right[top]
