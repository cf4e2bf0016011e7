"""The target and a model's score in each segment, whether or not anything was flagged."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.segment_scores import leading_segments, segment_scores
from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.result import Exhibit, Grid, Plot, Score, Series
from featureaudit.scanning.disclosure import FEWEST_ROWS
from featureaudit.scanning.scan import Scan

MOST_BARS = 15


def by_segment(scan: Scan, depth: Depth) -> Iterator[Exhibit]:
    segments, scores = leading_segments(scan), {}
    with suppress(NotRun):
        scores = segment_scores(scan, depth)
    whole = segments[0].of
    codes, (title, outcomes) = whole.codes[scan.uniform()], _outcomes(scan)
    metric = [score.metric for score in scores.values()][:1]
    rows = (
        (
            segment.shown.value,
            phrasing.percent(float(np.mean(codes == segment.code))),
            _mean(scan, outcomes[codes == segment.code]),
            *[_spelt(scores.get(segment))] * len(metric),
        )
        for segment in segments
    )
    name, some = whole.column.name, len(segments) < whole.column.distinct
    levels = f"{len(segments)} largest levels" if some else "levels"
    model = " One model, trained on all of them, is scored on the held-out rows of each."
    worst = sorted(((s.shown.value, scores[s]) for s in scores), key=lambda bar: bar[1].value)
    yield Exhibit(
        key="segments",
        section="ranking",
        title=f"By {name}",
        text=(
            f"The {levels} of {name}, the largest first.{model * bool(scores)}",
            *segments[0].note,
        ),
        charts=(score_chart("Held-out score, the worst first", worst[:MOST_BARS]),)
        if scores
        else (),
        tables=(Grid(title="Segments", header=(name, "Rows", title, *metric), rows=tuple(rows)),),
        sampled=not scan.complete,
    )


def _outcomes(scan: Scan) -> tuple[str, np.ndarray]:
    """What is averaged: the target, or whether it is the second of two classes or the commonest."""
    target = scan.need_target()
    values = target.values[scan.uniform()]
    if not scan.classifies:
        return f"Mean {target.name}", values
    rows = target.bin_rows[:-1]
    place = rows.nonzero()[0][-1] if scan.task == "binary" else rows.argmax()
    flags = np.where(np.isnan(values), np.nan, target.codes[scan.uniform()] == place)
    return f"{target.name} = {target.bin_names[place]}", flags


def _mean(scan: Scan, outcomes: np.ndarray) -> str:
    known = outcomes[~np.isnan(outcomes)]
    if len(known) < FEWEST_ROWS:
        return ""
    spell = phrasing.percent if scan.classifies else scan.need_target().show
    return spell(float(known.mean()))


def _spelt(score: Score | None) -> str:
    return f"{score.value:.3f} ± {score.error:.3f}" if score else ""


def score_chart(title: str, scores: Sequence[tuple[str, Score]]) -> Plot:
    names, own = zip(*scores, strict=True)
    bars = Series(
        name=own[0].metric,
        style="bar",
        y=tuple(score.value for score in own),
        low=tuple(score.value - score.error for score in own),
        high=tuple(score.value + score.error for score in own),
    )
    return Plot(
        title=title,
        series=(bars,),
        categories=names,
        y_label=own[0].metric,
        horizontal=True,
        reading="The error bars are one standard error.",
    )
