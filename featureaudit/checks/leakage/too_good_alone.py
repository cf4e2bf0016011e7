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

JOINT = {"numeric", "boolean", "categorical", "datetime"}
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
    ranked = {c: score for c, score in strongest(scan) if not _keeps_time(sample, c)}
    if not ranked:
        raise NotRun("No column is left to measure.")
    if len(sample.rows) >= FEWEST_ROWS:
        best = {column: score for column, score in ranked.items() if score >= near_perfect}
        # An AUC starts from 0.5, and an R² from 0.
        bar = strong if scan.classifies else 2 * strong - 1
        facts = [*_alone(sample, depth, best, min_gap), *_namesakes(sample, ranked, bar)]
        yield from facts or _question(sample, {c: s for c, s in ranked.items() if s >= strong})
    yield f"Best {metric(sample)} of one column: {max(ranked.values()):.3f}."


def _keeps_time(sample: Labelled, column: Column) -> bool:
    """A date or a year predicts any trend, which is drift and no leak."""
    if column.kind == "datetime" or holds_years(column):
        return True
    return column.ordered and time_explains(sample, sample.values(column))


def _alone(sample: Labelled, depth: Depth, best: dict[Column, float], min_gap: float) -> Facts:
    scan = sample.scan
    others = [column for column in scan.usable if column not in best]
    if not 0 < len(best) <= MOST_TOGETHER or len(others) < FEWEST_OTHERS:
        return
    try:
        rest = held_out_score(scan, others, depth, "random")
    except NotRun:
        return
    near = 0.95 if scan.classifies else 0.85
    for column, score in best.items():
        if rest.value < near and 1 - rest.value >= min_gap * (1 - score):
            message = (
                f"{column.name} alone predicts {sample.target.name} with {metric(sample)} "
                f"{score:.3f}, while the {len(others)} other columns together reach "
                f"{rest.metric} {rest.value:.3f}."
            )
            reason = "Alone it predicts far better than all the other columns together."
            yield accuse(sample, [column], "medium", message, reason, score)


def _namesakes(sample: Labelled, ranked: dict[Column, float], bar: float) -> Facts:
    target, every = sample.target.name, [column.name for column in sample.scan.features]
    for column, score in ranked.items():
        if score >= bar and (word := names.distinctive_word(column.name, target, every)):
            message = (
                f"{column.name} may be {target} measured another way: alone it predicts it "
                f"with {metric(sample)} {score:.3f}, and both names hold “{word}”."
            )
            reason = "It may be the target measured another way."
            yield accuse(sample, [column], "medium", message, reason, score)


def _question(sample: Labelled, strong: dict[Column, float]) -> Facts:
    if not 0 < len(strong) <= 3:  # Where many columns are strong, the task is simply easy.
        return
    scores = listed([f"{c.name} ({metric(sample)} {score:.3f})" for c, score in strong.items()])
    verb, them = ("predicts", "Is it") if len(strong) == 1 else ("each predict", "Are they")
    yield Fact(
        severity="low",
        columns=tuple(column.name for column in strong),
        message=f"{scores} {verb} {sample.target.name} very well alone, with no sign of being "
        f"derived from it. {them} known at prediction time?",
        remedy="Keep what is known when the prediction is made, and drop what is not.",
        size=max(strong.values()),
        sampled=sample.sampled,
        chart=charts.by_bins(sample, next(iter(strong))),
    )
