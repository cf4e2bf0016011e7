"""How well one column predicts the target on rows that it has not seen, without any model."""

from collections.abc import Sequence

import numpy as np

from featureaudit.analyses.labelled import Contrast, Labelled, most_telling
from featureaudit.models.metrics import auc
from featureaudit.rules.cuts import NEGLIGIBLE
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import average_ranks, dense_codes, rank_correlation
from featureaudit.stats.group_means import explained_by, held_out_means

ROWS = 5_000
MOST_MEASURED = 12
MOST_CLASSES = 10
FEW_LEVELS, MOST_LEVELS = 20, 200  # With few rows a level, labels are entities.
NATURAL_CLASSES = "Other measurements nearly separate the classes too, as with natural kinds."


def strength(sample: Labelled, column: Column) -> float:
    """The AUC (the mean over the commonest classes), or the R² of the target's ranks."""
    values = sample.values(column)
    groups, distinct = dense_codes(values)
    if column.ordered and distinct > (bins := int(np.clip(len(values) ** 0.5, 5, 100))):
        ranks = average_ranks(groups)
        groups = np.where(np.isnan(values), bins, ranks * bins // (len(ranks) + 1)).astype(int)
    if not sample.scan.classifies:
        y = average_ranks(sample.y)
        direct = rank_correlation(values, y) ** 2 * np.mean(~np.isnan(values)) * column.ordered
        return max(explained_by(groups, y), float(direct))
    # Of two classes, either has the same AUC.
    classes = sample.commonest[: 1 if sample.scan.task == "binary" else MOST_CLASSES]
    positive = sample.classes == np.array(classes)[:, None]
    direct = auc(positive, np.nan_to_num(values, nan=np.inf)) if column.ordered else 0.5
    binned = auc(positive, np.array([held_out_means(groups, each * 1.0) for each in positive]))
    return float(np.maximum(binned, np.maximum(direct, 1 - direct)).mean())


@analysis
def strongest(scan: Scan) -> list[tuple[Column, float]]:
    """The most telling features with their strengths, best first."""
    sample = Labelled.of(scan, ROWS)
    plain = [
        c
        for c in scan.usable
        if c.ordered or c.distinct <= min(MOST_LEVELS, max(c.present / 10, FEW_LEVELS))
    ]
    measured = [(column, strength(sample, column)) for column in most_telling(plain, MOST_MEASURED)]
    return sorted(measured, key=lambda pair: -pair[1])


def classes_lie_apart(sample: Labelled, contrast: Contrast, besides: Sequence[Column]) -> bool:
    """Whether several other measurements come close to separating the classes, as with species."""
    others = [column for column in sample.numbers if column not in besides and column.distinct > 10]
    likely = most_telling(others, MOST_MEASURED)
    fits = (sample.cuts(sample.values(column)[:ROWS], contrast) for column in likely)
    return sum(fit is not None and NEGLIGIBLE < fit.remaining <= 0.45 for fit in fits) >= 2


def metric(sample: Labelled) -> str:
    return "AUC" if sample.scan.classifies else "rank R²"
