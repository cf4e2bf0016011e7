"""Heavy skew.

Finds: Quantities that are never negative, whose skewness is at least `skewness`, and that a
logarithm makes nearly symmetric. Outliers are judged apart.

Why: In linear, distance-based and neural models the few largest values outweigh all the rest. In
the target, they decide a squared error alone.

Wrong when: The model is made of trees, to which the skew of a feature makes no difference.

Do: Take the logarithm, or for a target choose a loss that suits it.
"""

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import live, names, propose, subject, table
from featureaudit.phrasing import counted
from featureaudit.result import Finding, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats import tails

ORDER = 31
FEWEST_LEVELS = 30
NEARLY_SYMMETRIC = 1.5


def run(evidence: Evidence, *, skewness: float = 4.0) -> Outcome:
    measured = {
        c: _skewness(c, skewness) for c in live(evidence) if c.role in ("feature", "target")
    }
    skewed = {c: value for c, value in sorted(measured.items(), key=lambda p: -p[1]) if value}
    yield f"{counted(len(skewed), 'column')} that a logarithm would straighten."
    if evidence.target and (value := skewed.pop(evidence.target, None)):
        yield Finding(
            severity="low",
            columns=(evidence.target.name,),
            message=f"The target {evidence.target.name} is heavily skewed (skewness {value:.1f}).",
            remedy="Predict its logarithm, or use an absolute, Poisson or gamma loss.",
            key="target",
            size=value,
        )
    if skewed:
        worst, step = max(skewed.values()), Step(operation="log")
        reason = "It is heavily skewed (skewness {:.1f}), and its logarithm is not."
        yield Finding(
            severity="low",
            columns=names(skewed),
            message=(
                f"{subject(skewed, 'is', 'are')} heavily skewed "
                f"(skewness {'up to ' * (len(skewed) > 1)}{worst:.1f})."
            ),
            remedy="Take the logarithm, unless the model is made of trees.",
            tables=table(
                "Skew", ("Column", "Skewness"), [(c.name, f"{v:.1f}") for c, v in skewed.items()]
            ),
            size=worst,
            proposals=tuple(
                propose(column, "transform", reason.format(value), step)
                for column, value in skewed.items()
            ),
        )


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
    return whole if abs(logged) <= NEARLY_SYMMETRIC else 0.0
