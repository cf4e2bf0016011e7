"""Variables work in groups: pairs of features, scored alone and together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations

import numpy as np

from featureaudit.models.folds import Fold
from featureaudit.models.quiet import in_parallel
from featureaudit.phrasing import listed
from featureaudit.ranking.study import Study
from featureaudit.result import Exhibit, Grid, Plot, Series

MOST_SEARCHED = 4
LEADERS = 4
LEAST_SYNERGY = 0.01
MOST_DRAWN = 5
FEW_ROWS, REPEATS = 500, 3


@dataclass(frozen=True)
class Scored:
    names: tuple[str, str]
    alone: tuple[float, float]
    both: float
    synergy: bool  # Together they gain more than the sum of what each gains alone.


def score_pairs(study: Study, leaders: Sequence[int]) -> list[Scored]:
    """The pairs that every fold's search found and held-out rows bear out; then the leaders'."""
    trial = study.trial
    # On few rows, which of them happen to share a fold moves a score by 0.01 or more.
    splits = trial.folds.repeated(REPEATS if len(trial.rows) < FEW_ROWS else 1)

    def score(places: tuple[int, ...], fold: Fold) -> float:
        return trial.rough_score(trial.inputs.matrix(trial.response, fold.train, places), fold)

    @cache
    def scores(*places: int) -> np.ndarray:
        return np.array(in_parallel(partial(score, places), splits))

    def scored(left: int, right: int) -> Scored:
        alone, both = (scores(left), scores(right)), scores(left, right)
        trivial = trial.response.trivial
        beyond = both - trivial - sum(max(each.mean() - trivial, 0) for each in alone)
        error = beyond.std(ddof=1) / len(study.runs) ** 0.5  # Repeats add no new rows.
        return Scored(
            (trial.columns[left].name, trial.columns[right].name),
            (float(alone[0].mean()), float(alone[1].mean())),
            float(both.mean()),
            bool(beyond.mean() > max(2 * error, LEAST_SYNERGY)),
        )

    first, *others = ([(p.left, p.right) for p in run.screen.pairs] for run in study.runs)
    searched = [pair for pair in first if all(pair in found for found in others)][:MOST_SEARCHED]
    leading = list(combinations(sorted(leaders[:LEADERS]), 2))
    found = [scored(*pair) for pair in searched if pair not in leading]
    found = [pair for pair in found if pair.synergy] + [scored(*pair) for pair in leading]
    return sorted(found, key=lambda pair: (not pair.synergy, -pair.both, pair.names))


def exhibit(pairs: list[Scored], metric: str) -> Exhibit:
    teams = [" with ".join(pair.names) for pair in pairs if pair.synergy]
    verdict = (
        f"Worth more together than the sum of their parts: {listed(teams)}. A ranking of single "
        "features undervalues them."
        if teams
        else "No pair was found to be worth more together than the sum of its parts."
    )
    grid = Grid(
        title=f"Held-out {metric} of each feature alone, and of both",
        header=("First", "Second", "First alone", "Second alone", "Both", "More than the sum"),
        rows=tuple(
            (*p.names, *(f"{s:.3f}" for s in (*p.alone, p.both)), "yes" if p.synergy else "no")
            for p in pairs
        ),
    )
    drawn = pairs[:MOST_DRAWN]
    plot = Plot(
        title="Pairs, alone and together",
        series=(
            Series(name="first alone", style="bar", y=tuple(pair.alone[0] for pair in drawn)),
            Series(name="second alone", style="bar", y=tuple(pair.alone[1] for pair in drawn)),
            Series(name="both", style="bar", y=tuple(pair.both for pair in drawn)),
        ),
        categories=tuple(" + ".join(pair.names) for pair in drawn),
        y_label=metric,
        side_by_side=True,
        horizontal=True,
        reading="The further the third bar reaches past the other two, the more the pair adds.",
    )
    figures: dict[str, float | None] = {}
    for pair in pairs:
        figures |= zip((*pair.names, " + ".join(pair.names)), (*pair.alone, pair.both), strict=True)
    return Exhibit(
        key="pairs",
        section="ranking",
        title="Features that work in pairs",
        text=(
            f"{verdict} The leading features' pairs are listed in any case. These scores come from "
            "a smaller model than the forest, so compare them only with each other.",
        ),
        charts=(plot,),
        tables=(grid,),
        figures=figures,
    )
