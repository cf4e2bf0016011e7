"""The report's overview of drift, whether or not anything was flagged."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.comparison import Comparison, comparisons_of
from featureaudit.analyses.forward_score import both_scores
from featureaudit.analyses.references import Reference
from featureaudit.analyses.timeline.search import drift_over_time
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.analyses.two_sample import two_sample_test
from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.exhibits.segments import by_segment, score_chart
from featureaudit.facts.drift.comparison_charts import side_by_side
from featureaudit.facts.drift.dated import axis_note
from featureaudit.facts.drift.timeline_charts import timeline_chart
from featureaudit.result import Exhibit, Grid, HeatMap
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats import distances

MOST_COLUMNS, MOST_CHARTS, MOST_ROWS = 25, 4, 10_000
FEWEST_ROWS = 20  # In a cell of the heat map.
HEADER = ("Column", "PSI", "Jensen–Shannon", "KS", "Wasserstein")
KEY = (
    "PSI is the population stability index; by convention, 0.1 is a moderate shift and 0.25 a "
    "large one. Jensen–Shannon and KS run from 0 to 1. Wasserstein is in standard deviations. "
    "None of them allows for chance or for seasons, as the findings do."
)


def exhibits(scan: Scan, depth: Depth, references: Sequence[Reference]) -> list[Exhibit]:
    found: list[Exhibit] = []
    with suppress(NotRun):
        found += _over_time(scan)
    with suppress(NotRun):
        found += _forward(scan, depth)
    with suppress(NotRun):
        found += by_segment(scan, depth)
    with suppress(NotRun):
        found += (_reference(scan, depth, each) for each in comparisons_of(scan, references))
    return found


def _over_time(scan: Scan) -> Iterator[Exhibit]:
    drift = drift_over_time(scan)
    timeline = drift.timeline
    order = np.argsort(-drift.scores, kind="stable")
    columns = [c for c in (drift.columns[i] for i in order) if c.kind != "datetime"][:MOST_COLUMNS]
    volume = timeline_chart(
        timeline, timeline.time, None, [], "The first and the last period may be partial."
    )
    shown = f" The {len(columns)} columns that move most are shown." * (len(order) > MOST_COLUMNS)
    yield Exhibit(
        key="drift-map",
        section="drift",
        title="Change over time",
        text=(
            f"The rows are counted by {timeline.periods.unit.name} of {timeline.time.name}.{shown}",
            *axis_note(timeline),
        ),
        charts=(_heat_map(timeline, columns), volume) if columns else (volume,),
    )
    if columns:
        middle = int(np.clip(timeline.snapped(timeline.size // 2), *timeline.ticks[[1, -2]]))
        halves = [np.sort(rows)[:MOST_ROWS] for rows in np.split(timeline.rows, [middle])]
        yield Exhibit(
            key="drift-distances",
            section="drift",
            title="The later half against the earlier",
            text=(f"The later half starts at {timeline.when(middle)}. {KEY}",),
            tables=(_table(_distances(column, halves) for column in columns),),
            sampled=sum(map(len, halves)) < timeline.time.present,
        )


def _heat_map(timeline: Timeline, columns: list[Column]) -> HeatMap:
    names = timeline.periods.names
    if not timeline.time.show.values:
        names = [f"period {place + 1}" for place in range(len(names))]
    # Periods of a few rows are pooled, or the map would show nothing but chance.
    step = int(np.ceil(min(FEWEST_ROWS * len(names) / timeline.time.present, len(names) / 2)))
    starts = np.arange(0, len(names), step)
    return HeatMap(
        title="How far each period lies from the whole table",
        rows=tuple(column.name for column in columns),
        columns=tuple(names[::step]),
        values=tuple(_departures(column, starts) for column in columns),
        measure="Jensen–Shannon distance beyond chance",
        high=0.6,
        reading="A block of colour is a lasting change; stripes are a season.",
    )


def _departures(column: Column, starts: np.ndarray) -> tuple[float | None, ...]:
    assert column.counts.by_period is not None
    counts = np.add.reduceat(column.counts.by_period[:, :-1], starts, axis=1).T
    rows, whole = counts.sum(axis=1), counts.sum(axis=0)
    chance = (np.count_nonzero(whole) - 1) / (8 * np.log(2) * np.maximum(rows, 1))
    squares = distances.jensen_shannon(counts, np.broadcast_to(whole, counts.shape)) ** 2
    figures = np.sqrt(np.maximum(squares - 1.5 * chance, 0)).round(3)
    return tuple(figure if n else None for figure, n in zip(figures.tolist(), rows, strict=True))


def _distances(column: Column, halves: list[np.ndarray]) -> tuple[str, ...]:
    plan = column.plan
    counts = np.array(
        [np.bincount(plan.coarse(column.codes[h]), minlength=plan.coarse_size) for h in halves]
    )
    old, new = (np.sort(v[~np.isnan(v)]) for v in (column.values[half] for half in halves))
    if not (column.ordered and len(old) and len(new)):
        return _row(column.name, counts, None, None)
    old, new = old / plan.unit, new / plan.unit  # Squares of huge values would overflow.
    moved = distances.wasserstein(old, new) / (np.concatenate([old, new]).std() or 1.0)
    return _row(column.name, counts, distances.kolmogorov_smirnov(old, new), moved)


def _row(name: str, counts: np.ndarray, ks: float | None, moved: float | None) -> tuple[str, ...]:
    figures = (distances.psi(*counts), distances.jensen_shannon(*counts), ks, moved)
    return (name, *("" if figure is None else f"{figure:.3f}" for figure in figures))


def _table(rows: Iterable[tuple[str, ...]]) -> Grid:
    return Grid(title="Distances", header=HEADER, rows=tuple(rows))


def _forward(scan: Scan, depth: Depth) -> Iterator[Exhibit]:
    forward, random = both_scores(scan, depth)
    yield Exhibit(
        key="forward-score",
        section="drift",
        title="Forward in time against a random split",
        text=(
            f"Tested on rows later than those it learnt from, a model scores {forward.metric} "
            f"{forward.value:.3f}; on a random split, {random.value:.3f}. Expect the first in use.",
        ),
        charts=(
            score_chart("Held-out score", [("Forward in time", forward), ("Random split", random)]),
        ),
        figures={"forward": forward.value, "random": random.value},
        sampled=forward.rows < int(scan.need_target().bin_rows[:-1].sum()),
    )


def _reference(scan: Scan, depth: Depth, comparison: Comparison) -> Exhibit:
    reference, test = comparison.reference, two_sample_test(scan, comparison, depth)
    pairs = sorted(
        comparison.comparable, key=lambda p: (-p.shift, -distances.jensen_shannon(*p.bins[1]))
    )
    text = [
        f"{reference.name} has {phrasing.counted(reference.rows, 'row')}. The values of "
        f"{phrasing.counted(len(pairs), 'column')} were compared; identifiers, dates and counters "
        "are left out."
    ]
    if comparison.withheld:
        text.append(
            f"That audit did not keep the values of {phrasing.listed(comparison.withheld)}, so "
            "only the type and the missing values could be compared."
        )
    if test:
        text.append(f"A model tells the two apart with an AUC of {test.auc:.2f}; 0.5 is chance.")
    rows = (_row(p.column.name, p.bins[1], p.ks, p.wasserstein) for p in pairs[:MOST_COLUMNS])
    return Exhibit(
        key=f"against-{reference.role.replace(' ', '-')}",
        section="changes" if reference.role in ("previous run", "baseline") else "drift",
        title=f"Against {comparison.name}",
        text=(*text, KEY) if pairs else tuple(text),
        charts=tuple(side_by_side(comparison, pair) for pair in pairs[:MOST_CHARTS]),
        tables=(_table(rows),) if pairs else (),
        figures={"auc": test.auc} if test else {},
    )
