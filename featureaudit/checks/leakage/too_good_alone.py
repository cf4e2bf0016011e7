"""One column is too good alone.

Finds: a column that predicts almost perfectly while all the others together come nowhere near. A
column that is only strong gets a low finding.

Why: real causes seldom act alone. A lone, nearly perfect predictor is often the target measured a
second time, with some noise.

Wrong when: one measurement truly decides the outcome, and is known beforehand.

Do: find out when the column is recorded, and drop it unless that is before the prediction.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.dates import holds_years
from featureaudit.checks.leakage.inquiry import Inquiry, accuse
from featureaudit.checks.leakage.ordering import time_explains
from featureaudit.checks.leakage.strength import ROWS, metric, strongest
from featureaudit.errors import NotRun
from featureaudit.models.scoring import held_out_score
from featureaudit.phrasing import listed
from featureaudit.result import Finding
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 75
MOST_TOGETHER = 2  # Two such columns may vouch for each other; more are a family of measurements.
FEWEST_OTHERS = 3
FEWEST_ROWS = 100


def run(
    evidence: Evidence, *, near_perfect: float = 0.97, strong: float = 0.9, min_gap: float = 5.0
) -> Outcome:
    inquiry = Inquiry.of(evidence, ROWS)
    explained = {name for finding in evidence.findings for name in finding.columns}
    ranked = [
        (column, score)
        for column, score in strongest(evidence)
        if column.name not in explained and not _keeps_time(inquiry, column)
    ]
    if not ranked:
        raise NotRun("No column is left to measure.")
    best = [(column, score) for column, score in ranked if score >= near_perfect]
    findings = _alone(inquiry, best, min_gap) if 0 < len(best) <= MOST_TOGETHER else []
    strong_ones = [(column, score) for column, score in ranked if score >= strong]
    # Where many columns are strong, the task is simply easy.
    if not findings and 0 < len(strong_ones) <= 3 and len(inquiry.rows) >= FEWEST_ROWS:
        findings = [_question(inquiry, strong_ones)]
    yield from findings
    yield f"Best {metric(inquiry)} of one column: {ranked[0][1]:.3f}."


def _keeps_time(inquiry: Inquiry, column: Column) -> bool:
    """A date or a year predicts any trend, which is drift and no leak."""
    if column.kind == "datetime" or holds_years(column):
        return True
    return column.ordered and time_explains(inquiry, inquiry.values(column))


def _alone(inquiry: Inquiry, best: list[tuple[Column, float]], min_gap: float) -> list[Finding]:
    evidence = inquiry.evidence
    others = [c for c in evidence.usable if c not in dict(best) and c.kind != "identifier"]
    if len(others) < FEWEST_OTHERS or len(inquiry.rows) < FEWEST_ROWS:
        return []
    try:
        rest = held_out_score(evidence, others, "random")
    except NotRun:
        return []
    near = 0.95 if evidence.classifies else 0.85
    return [
        accuse(
            [column],
            "medium",
            f"{column.name} alone predicts {inquiry.target.name} with {metric(inquiry)} "
            f"{score:.3f}, while the {len(others)} other columns together reach "
            f"{rest.metric} {rest.value:.3f}.",
            "Alone it predicts far better than all the other columns together.",
            size=score,
            sampled=inquiry.sampled,
            chart=charts.by_bins(inquiry, column),
        )
        for column, score in best
        if rest.value < near and 1 - rest.value >= min_gap * (1 - score)
    ]


def _question(inquiry: Inquiry, strong: list[tuple[Column, float]]) -> Finding:
    scores = listed([f"{column.name} ({metric(inquiry)} {score:.3f})" for column, score in strong])
    verb, them = ("predicts", "Is it") if len(strong) == 1 else ("each predict", "Are they")
    return Finding(
        severity="low",
        columns=tuple(column.name for column, _ in strong),
        message=f"{scores} {verb} {inquiry.target.name} very well alone, with no sign of being "
        f"derived from it. {them} known at prediction time?",
        remedy="Keep what is known when the prediction is made, and drop what is not.",
        size=strong[0][1],
        sampled=inquiry.sampled,
        chart=charts.by_bins(inquiry, strong[0][0]),
    )
