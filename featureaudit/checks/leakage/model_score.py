"""A column is another model's score.

Finds: one of the strongest columns, when it is a calibrated probability or prediction of the
target, or is very strong and named like a score of it. The name alone never counts.

Why: a model that was fitted on these rows has seen their answers, and its score passes them on.

Wrong when: the score comes from a model trained on other rows, and is there at prediction time.

Do: drop the column, or confirm that it was computed before each row's outcome was known.
"""

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.strength import ROWS, metric, strongest
from featureaudit.facts.accusations import accuse
from featureaudit.facts.fact import Facts
from featureaudit.rules.terms import rounding_unit
from featureaudit.scanning import names
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = {"numeric", "boolean", "categorical", "datetime"}
MOST_CLASSES = 10


def run(scan: Scan, *, min_auc: float = 0.7, min_named_auc: float = 0.88) -> Facts:
    sample = Labelled.of(scan, ROWS)
    ranked = strongest(scan)
    floor, named_floor = (
        (auc if scan.classifies else (2 * auc - 1) ** 2) for auc in (min_auc, min_named_auc)
    )
    for place, (column, score) in enumerate(ranked[:3]):
        if column.kind != "numeric" or column.distinct < 20 or score < floor:
            continue
        if _calibrated(sample, column):
            mark = "is calibrated to it as only a fitted prediction would be"
        elif score >= named_floor and _named_like_a_score(column, sample.target, place == 0):
            mark = "is named like a score"
        else:
            continue
        message = (
            f"{column.name} looks like another model's output: alone it predicts "
            f"{sample.target.name} with {metric(sample)} {score:.3f}, and it {mark}."
        )
        reason = "It looks like the score of a model that has seen the target."
        yield accuse(sample, [column], "medium", message, reason, score)
    yield f"Best {metric(sample)} of one column: {ranked[0][1]:.3f}." if ranked else "No columns."


def _named_like_a_score(column: Column, target: Column, is_strongest: bool) -> bool:
    rates_the_target = is_strongest and names.like_a_rating_of(column.name, target.name)
    return rates_the_target or names.like_a_prediction(column.name)


def _calibrated(sample: Labelled, column: Column) -> bool:
    values = sample.values(column)
    known = ~np.isnan(values)
    if known.sum() < 100:
        return False
    x, weights = values[known], sample.scan.weights(sample.rows)[known]
    if not sample.scan.classifies:
        # Over time, a moving average of the past is just as unbiased, and honest.
        return not sample.scan.time and _unbiased(x, sample.y[known], column, sample.target)
    # A count up to 100 can look calibrated by luck; a model's output is not rounded so far.
    if column.whole or x.min() < 0 or x.max() > 100 or sample.class_count > MOST_CLASSES:
        return False
    x = x / 100 if x.max() > 1 else x
    tenths = np.argsort(np.argsort(x, kind="stable")) * 10 // len(x)
    for outcome in range(sample.class_count):
        y = sample.classes[known] == outcome
        rate = np.average(y, weights=weights)
        gaps = np.bincount(tenths, (y - x) * weights) / weights.sum()
        noise = np.sqrt(np.bincount(tenths, x * (1 - x))) / len(x)
        rarer = min(rate, 1 - rate)
        slope = np.cov(x, y, aweights=weights)[0, 1] / np.cov(x, aweights=weights)
        enough = min(y.sum(), (~y).sum()) >= 30
        if enough and 0.8 <= slope <= 1.3 and np.abs(gaps).sum() <= 0.08 * rarer + noise.sum():
            return True
    return False


def _unbiased(x: np.ndarray, y: np.ndarray, column: Column, target: Column) -> bool:
    """A prediction has the target's mean and a slope of one, yet less spread and finer values."""
    finer = rounding_unit(column) <= rounding_unit(target) / 10
    if not (x.std() and finer):
        return False
    correlation = np.corrcoef(x, y)[0, 1]
    slope, error = correlation * y.std() / x.std(), (y - x).std() / len(x) ** 0.5
    # An earlier value of the target has the right mean too, but is as widely spread.
    shrunk = x.std() / y.std() < (1 + correlation) / 2
    return bool(shrunk and abs(x.mean() - y.mean()) <= 2.5 * error and 0.94 <= slope <= 1.15)
