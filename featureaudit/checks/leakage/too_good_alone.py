"""One column is too good alone.

Finds: a column that predicts almost perfectly while all the others together come nowhere near. A
column that is only strong gets a low finding, or a medium one if its name also shares a distinctive
word with the target's.

Why: real causes seldom act alone. A lone, nearly perfect predictor is often the target measured a
second time, with some noise.

Wrong when: one measurement truly decides the outcome, and is known beforehand.

Do: find out when the column is recorded, and drop it unless that is before the prediction.
"""

from featureaudit.analyses.dates import holds_years
from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.ordering import time_explains
from featureaudit.analyses.strength import ROWS, metric, strongest
from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse
from featureaudit.facts.fact import Fact, Facts
from featureaudit.models.scoring import held_out_score
from featureaudit.phrasing import listed
from featureaudit.scanning import names
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

JOINT = True
MOST_TOGETHER = 2  # Two such columns may vouch for each other; more are a family of measurements.
FEWEST_OTHERS = 3
FEWEST_ROWS = 100


def run(
    scan: Scan,
    depth: Depth,
    *,
    near_perfect: float = 0.97,
    strong: float = 0.9,
    min_gap: float = 5.0,
) -> Facts:
    sample = Labelled.of(scan, ROWS)
    ranked = [
        (column, score) for column, score in strongest(scan) if not _keeps_time(sample, column)
    ]
    if not ranked:
        raise NotRun("No column is left to measure.")
    best = [(column, score) for column, score in ranked if score >= near_perfect]
    findings = _alone(sample, depth, best, min_gap) if 0 < len(best) <= MOST_TOGETHER else []
    # An AUC starts from 0.5, and an R² from 0.
    bar = strong if scan.classifies else 2 * strong - 1
    every = [column.name for column in scan.features]
    for column, score in ranked:
        word = score >= bar and names.distinctive_word(column.name, sample.target.name, every)
        if word and len(sample.rows) >= FEWEST_ROWS:
            findings.append(_namesake(sample, column, score, word))
    strong_ones = [(column, score) for column, score in ranked if score >= strong]
    # Where many columns are strong, the task is simply easy.
    if not findings and 0 < len(strong_ones) <= 3 and len(sample.rows) >= FEWEST_ROWS:
        findings = [_question(sample, strong_ones)]
    yield from findings
    yield f"Best {metric(sample)} of one column: {ranked[0][1]:.3f}."


def _keeps_time(sample: Labelled, column: Column) -> bool:
    """A date or a year predicts any trend, which is drift and no leak."""
    if column.kind == "datetime" or holds_years(column):
        return True
    return column.ordered and time_explains(sample, sample.values(column))


def _alone(
    sample: Labelled, depth: Depth, best: list[tuple[Column, float]], min_gap: float
) -> list[Fact]:
    scan = sample.scan
    others = [c for c in scan.usable if c not in dict(best)]
    if len(others) < FEWEST_OTHERS or len(sample.rows) < FEWEST_ROWS:
        return []
    try:
        rest = held_out_score(scan, others, depth, "random")
    except NotRun:
        return []
    near = 0.95 if scan.classifies else 0.85
    return [
        accuse(
            [column],
            "medium",
            f"{column.name} alone predicts {sample.target.name} with {metric(sample)} "
            f"{score:.3f}, while the {len(others)} other columns together reach "
            f"{rest.metric} {rest.value:.3f}.",
            "Alone it predicts far better than all the other columns together.",
            size=score,
            sampled=sample.sampled,
            chart=charts.by_bins(sample, column),
        )
        for column, score in best
        if rest.value < near and 1 - rest.value >= min_gap * (1 - score)
    ]


def _question(sample: Labelled, strong: list[tuple[Column, float]]) -> Fact:
    scores = listed([f"{column.name} ({metric(sample)} {score:.3f})" for column, score in strong])
    verb, them = ("predicts", "Is it") if len(strong) == 1 else ("each predict", "Are they")
    return Fact(
        severity="low",
        columns=tuple(column.name for column, _ in strong),
        message=f"{scores} {verb} {sample.target.name} very well alone, with no sign of being "
        f"derived from it. {them} known at prediction time?",
        remedy="Keep what is known when the prediction is made, and drop what is not.",
        size=strong[0][1],
        sampled=sample.sampled,
        chart=charts.by_bins(sample, strong[0][0]),
    )


def _namesake(sample: Labelled, column: Column, score: float, word: str) -> Fact:
    return accuse(
        [column],
        "medium",
        f"{column.name} may be {sample.target.name} measured another way: alone it predicts it "
        f"with {metric(sample)} {score:.3f}, and both names hold “{word}”.",
        "It may be the target measured another way.",
        size=score,
        sampled=sample.sampled,
        chart=charts.by_bins(sample, column),
    )
