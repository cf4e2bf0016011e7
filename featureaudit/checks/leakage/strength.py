"""How well one column predicts the target on rows that it has not seen, without any model."""

from collections.abc import Sequence

import numpy as np

from featureaudit.checks.leakage.cut_rules import NEGLIGIBLE, fit_cuts
from featureaudit.checks.leakage.inquiry import Inquiry
from featureaudit.models.metrics import auc, r_squared
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.counts import average_ranks, dense_codes

ROWS = 5_000
MOST_MEASURED = 12
MOST_CLASSES = 10


def rank_correlation(x: np.ndarray, y: np.ndarray) -> float:
    known = ~(np.isnan(x) | np.isnan(y))
    if known.sum() < 3 or np.ptp(x[known]) == 0 or np.ptp(y[known]) == 0:
        return 0.0
    return float(np.corrcoef(average_ranks(x[known]), average_ranks(y[known]))[0, 1])


def held_out_means(groups: np.ndarray, y: np.ndarray, folds: int = 5) -> np.ndarray:
    """Each row's group mean, taken from the other folds and shrunk a little towards the mean."""
    cells = groups * folds + np.arange(len(y)) % folds
    size = (groups.max() + 1) * folds
    sums, rows = (np.bincount(cells, w, size).reshape(-1, folds) for w in (y - y.mean(), None))
    other_sums, other_rows = ((t.sum(axis=1, keepdims=True) - t).ravel() for t in (sums, rows))
    return y.mean() + other_sums[cells] / (other_rows[cells] + 0.1)


def explained_by(groups: np.ndarray, y: np.ndarray) -> float:
    """The held-out R² of the groups' means."""
    return float(np.nan_to_num(r_squared(y, held_out_means(groups, y), y.mean())))


def strength(inquiry: Inquiry, column: Column) -> float:
    """The AUC (the mean over the commonest classes), or the R² of the target's ranks."""
    values = inquiry.values(column)
    groups, distinct = dense_codes(values)
    if column.ordered and distinct > (bins := int(np.clip(len(values) ** 0.5, 5, 100))):
        ranks = average_ranks(groups)
        groups = np.where(np.isnan(values), bins, ranks * bins // (len(ranks) + 1)).astype(int)
    if not inquiry.evidence.classifies:
        y = average_ranks(inquiry.y)
        direct = rank_correlation(values, y) ** 2 * np.mean(~np.isnan(values)) * column.ordered
        return max(explained_by(groups, y), float(direct))
    sizes = np.bincount(inquiry.classes)
    commonest = np.argsort(-sizes, kind="stable")[: min(MOST_CLASSES, np.count_nonzero(sizes))]
    scores = []
    for positive in (inquiry.classes == found for found in commonest):
        direct = float(auc(positive, np.nan_to_num(values, nan=np.inf))) if column.ordered else 0.5
        binned = float(auc(positive, held_out_means(groups, positive.astype(float))))
        scores.append(max(binned, direct, 1 - direct))
    return float(np.mean(scores))


def strongest(evidence: Evidence) -> list[tuple[Column, float]]:
    """The most telling suspects with their strengths, best first."""
    inquiry = Inquiry.of(evidence, ROWS)
    plain = [column for column in inquiry.suspects if not column.private and column.size <= 200]
    likely = sorted(plain, key=lambda c: c.share_explained, reverse=True)[:MOST_MEASURED]
    known = inquiry.evidence.once(_measured)
    known.update({column: strength(inquiry, column) for column in likely if column not in known})
    return sorted(((column, known[column]) for column in likely), key=lambda pair: -pair[1])


def _measured(evidence: Evidence) -> dict[Column, float]:
    return {}


def classes_lie_apart(inquiry: Inquiry, classes: np.ndarray, besides: Sequence[Column]) -> bool:
    """Whether several other measurements come close to separating the classes, as with species."""
    others = [
        column for column in inquiry.numbers if column not in besides and column.distinct > 10
    ]
    likely = sorted(others, key=lambda c: c.share_explained, reverse=True)[:MOST_MEASURED]
    fits = (fit_cuts(inquiry.values(column)[:ROWS], classes[:ROWS]) for column in likely)
    return sum(fit is not None and NEGLIGIBLE < fit.remaining <= 0.45 for fit in fits) >= 2


def metric(inquiry: Inquiry) -> str:
    return "AUC" if inquiry.evidence.classifies else "rank R²"
