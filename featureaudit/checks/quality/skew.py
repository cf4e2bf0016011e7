"""Heavy skew.

Finds: Quantities that are never negative, whose skewness is at least `skewness`, and that a
logarithm makes nearly symmetric. Outliers are judged apart.

Why: In linear, distance-based and neural models the few largest values outweigh all the rest. In
the target, they decide a squared error alone.

Wrong when: The model is made of trees, to which the skew of a feature makes no difference.

Do: Take the logarithm, or for a target choose a loss that suits it.
"""

import numpy as np

from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted
from featureaudit.result import Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats import tails

FEWEST_LEVELS = 30
NEARLY_SYMMETRIC = 1.5


def run(scan: Scan, *, skewness: float = 4.0) -> Facts:
    measured = {c: _skewness(c, skewness) for c in scan.columns if c.role in ("feature", "target")}
    skewed = {column: value for column, value in measured.items() if value}
    for column, value in skewed.items():
        said = f"is heavily skewed (skewness {value:.1f}), and its logarithm is not"
        if column is scan.target:
            remedy = "Predict its logarithm, or use an absolute, Poisson or gamma loss."
            yield about(column, "low", said, "", remedy, key="target", size=value)
        else:
            remedy, step = (
                "Take the logarithm, unless the model is made of trees.",
                Step(operation="log"),
            )
            yield about(
                column, "low", said, "are heavily skewed", remedy, "transform", step, size=value
            )
    yield f"{counted(len(skewed), 'column')} that a logarithm would straighten."


def _skewness(column: Column, least: float) -> float:
    """The skewness if it is heavy and a logarithm cures it, and otherwise 0."""
    moments = column.counts.moments
    if column.kind != "numeric" or not moments or len(column.real[0]) < FEWEST_LEVELS:
        return 0.0
    if moments.low < 0 or moments.high > 1e100 or not (whole := moments.describe()[2]) >= least:
        return 0.0
    values, rows = column.real
    if tails.skewness(np.clip(values, *tails.fences(values, rows)), rows) < least:
        return 0.0
    logged = tails.skewness(tails.signed_log(values, tails.log_unit(values, rows)), rows)
    return whole if abs(logged) <= min(NEARLY_SYMMETRIC, whole / 2) else 0.0
