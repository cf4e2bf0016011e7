"""Changes in how a feature is related to the target."""

from dataclasses import dataclass, replace

import numpy as np

from featureaudit.analyses.timeline.change import Change, Trace
from featureaudit.analyses.timeline.column_signals import has_levels
from featureaudit.analyses.timeline.cuts import Cut
from featureaudit.analyses.timeline.search import TemporalDrift
from featureaudit.analyses.timeline.shifts import BRIEF
from featureaudit.analyses.timeline.signals import FEW_SLICES, Signal
from featureaudit.analyses.timeline.timeline import Timeline, nearest
from featureaudit.scanning.column import Column

MOST_BLOCKS, ROWS_PER_BLOCK, FEWEST_BLOCKS = 24, 20, 4
MOST_LEVELS, MOST_CLASSES = 5, 3
MOST_SCREENED, MOST_EXAMINED = 2_000, 12
SCREEN_Z = 3.6
SMALLEST = 0.15  # In correlation, for a target whose classes are even.
WEAKER = 0.6  # The share of its strength that a weakened relation keeps at most.


@dataclass(frozen=True, eq=False)
class Aspect:
    """One way to score a column's bins: by rank, by distance from the middle, or for one level."""

    column: Column
    name: str
    scores: np.ndarray  # For each bin; NaN for "missing".


@dataclass(frozen=True, eq=False)
class Pairing:
    feature: Aspect
    target: Aspect
    z: float


def relation_changes(drift: TemporalDrift, target: Column, features: list[Column]) -> list[Change]:
    """A gradual change is dated at its middle, and marked as doubtful."""
    timeline = drift.timeline
    count = min(timeline.size // ROWS_PER_BLOCK, MOST_BLOCKS)
    edges = np.unique(
        timeline.ticks[nearest(timeline.ticks, np.linspace(0, timeline.size, count + 1))]
    )
    blocks = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    pairings = _screen(drift, blocks, target, features[:MOST_SCREENED])
    found = (_examine(drift, blocks, pairing) for pairing in pairings[:MOST_EXAMINED])
    return [change for changes in found for change in changes]


def _aspects(column: Column, most: int, steady: bool = False) -> list[Aspect]:
    """Only a `steady` column, whose middle stays put, has a distance from the middle."""
    rows = column.bin_rows[:-1]
    if column.ordered and np.count_nonzero(rows) > 1:
        ranks = (np.cumsum(rows) - rows / 2) / rows.sum() - 0.5
        scores = {"": ranks}
        if steady and not has_levels(column):
            scores["its distance from the middle"] = np.abs(ranks)
    else:
        listed = min(len(column.labels), most if column.distinct > 2 else 1)
        scores = {
            f"“{column.show(level)}”": np.arange(len(rows)) == level for level in range(listed)
        }
    return [Aspect(column, name, np.append(each, np.nan)) for name, each in scores.items()]


def _standardised(figures: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Within each block, so that a move in either column is no move in their relation."""
    known = ~np.isnan(figures)
    rows = np.maximum(np.bincount(blocks, known), 1)
    centred = np.where(known, figures, 0.0)
    centred = (centred - (np.bincount(blocks, centred) / rows)[blocks]) * known
    variances = np.bincount(blocks, centred**2) / rows
    return centred / np.sqrt(np.maximum(variances, variances.mean() / 4) + 1e-12)[blocks]


def _screen(
    drift: TemporalDrift, blocks: np.ndarray, target: Column, features: list[Column]
) -> list[Pairing]:
    """Each feature's most changeable pairing with the target, if it changes; the clearest first."""
    rows, count = drift.timeline.rows, int(blocks[-1]) + 1
    aspects = _aspects(target, MOST_CLASSES)
    outcomes = [_standardised(aspect.scores[target.codes[rows]], blocks) for aspect in aspects]
    found = []
    for column in features:
        own = _aspects(column, MOST_LEVELS, column not in drift.moving)
        if not own:
            continue
        size = column.size if column.ordered else min(column.size, MOST_LEVELS + 2)
        codes = column.codes[rows]
        if size < column.size:
            codes = np.where(codes == column.size - 1, size - 1, np.minimum(codes, size - 2))
        cells = blocks * size + codes
        counts, *sums = (
            np.bincount(cells, w, count * size).reshape(count, size)[:, :-1]
            for w in (None, *outcomes)
        )
        z = _largest_z(counts, np.array(sums), np.array([a.scores[: size - 1] for a in own]).T)
        outcome, aspect = np.unravel_index(z.argmax(), z.shape)
        # A feature's plain ranks speak for it, unless they tell nothing and do not change.
        slope = abs(sums[outcome].sum(axis=0) @ own[0].scores[: size - 1]) / len(rows)
        plain = column.ordered and (z[outcome, 0] >= min(0.7 * z.max(), SCREEN_Z) or slope > 0.05)
        if z.max() >= SCREEN_Z:
            found.append(Pairing(own[0 if plain else aspect], aspects[outcome], float(z.max())))
    return sorted(found, key=lambda pairing: -pairing.z)


def _largest_z(counts: np.ndarray, sums: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Outcomes × aspects: the largest difference in slope between a run of blocks and the rest."""
    means = counts @ scores / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    squares = (counts @ scores**2 - means * (counts @ scores)).cumsum(axis=0)
    products = (sums @ scores - means * sums.sum(axis=2, keepdims=True)).cumsum(axis=1)
    third = max(len(counts) // 3, 1)
    inside = np.concatenate([squares[:-1], squares[third:] - squares[:-third]])
    summed = np.concatenate([products[:, :-1], products[:, third:] - products[:, :-third]], axis=1)
    share = inside / (squares[-1] + 1e-12)
    spread = np.sqrt(np.maximum(inside * (1 - share), 0) + 0.01 * squares[-1] + 1e-12)
    return (np.abs(summed - share * products[:, -1:]) / spread).max(axis=1, initial=0.0)


def _examine(drift: TemporalDrift, blocks: np.ndarray, pairing: Pairing) -> list[Change]:
    timeline, column, target = drift.timeline, pairing.feature.column, pairing.target.column
    sides = [a.scores[a.column.codes[timeline.rows]] for a in (pairing.feature, pairing.target)]
    own = [c for c in drift.changes if c.column in (column, target)]
    kept = ~np.isnan(sides[0] + sides[1])
    series = timeline.series(kept)
    if series is None:
        return []
    x, y = (_standardised(side[kept], blocks[kept]) for side in sides)
    # A rare class or level cannot correlate strongly with anything.
    smallest = SMALLEST * min(4 * float(min(sides[0][kept].std() * 2, sides[1][kept].std())), 1.0)
    if not smallest:
        return []
    stationary = not {column, target} & drift.moving and len(series.edges) > FEW_SLICES
    signal = Signal(series, x * y, "plain", drift.penalty, smallest, stationary)
    cuts = signal.cuts or _fading(signal)
    changes = (_change(drift, pairing, signal, cut) for cut in cuts)
    # Two columns that both move are related by chance, now one way and now the other.
    spurious = column in drift.moving and target in drift.moving
    return [
        replace(change, doubtful=change.doubtful or len(cuts) > 2)
        for change in changes
        if change
        and not (spurious and change.doubtful)
        and not any(_explains(other, change, timeline) for other in own)
    ]


def _explains(other: Change, change: Change, timeline: Timeline) -> bool:
    """Values that move between bins blur a relation, but only new labels can reverse it."""
    blurs = change.kind != "reversal" and (other.kind == "unit" or other.size >= 1.5)
    slack = change.slack + timeline.size // 20
    near = any(timeline.same_date(end, change.start, slack) for end in other.ends)
    return near and (blurs or other.kind == "levels")


def _fading(signal: Signal) -> list[Cut]:
    """A steady change over the whole series, as a cut that gains nothing."""
    size = len(signal.figures)
    course = np.array([part.mean() for part in np.array_split(signal.figures, 8)])
    slope, level = np.polyfit(np.arange(8), course, 1)
    scatter = max(
        np.var(course - level - slope * np.arange(8), ddof=2), signal.figures.var() * 8 / size
    )
    if slope**2 * 42 < 1.5 * signal.penalty * scatter:  # 42 is the sum of squares of 0 to 7.
        return []
    return [Cut(size // 2, 0.0, 7 * slope, 0, size, abs(7 * slope), size // 12)]


def _change(drift: TemporalDrift, pairing: Pairing, signal: Signal, cut: Cut) -> Change | None:
    timeline, figures = drift.timeline, signal.figures
    gradual = not cut.gain
    quarter = len(figures) // 4 if gradual else 0
    sides = figures[cut.before : cut.at - quarter], figures[cut.at + quarter : cut.after]
    old, new = (float(np.clip(side.mean(), -1, 1)) for side in sides)
    clear = [
        abs(side.mean()) >= max(3 * side.std() / np.sqrt(len(side)), signal.smallest / 2)
        for side in sides
    ]
    weaker, stronger = sorted([abs(old), abs(new)])
    reverses = old * new < 0 and all(clear)
    if stronger < signal.smallest or (old * new > 0 and weaker > WEAKER * stronger):
        return None
    if min(map(len, sides)) < 2 * BRIEF * timeline.size:
        return None
    verb = "reverses" if reverses else "weakens" if abs(new) < abs(old) else "strengthens"
    aspects = [a.name for a in (pairing.feature, pairing.target) if a.name]
    of = f" for {' and '.join(aspects)}:" if aspects else ""
    return Change(
        column=pairing.feature.column,
        kind="reversal" if reverses else "relation",
        start=timeline.snapped(signal.series.places[cut.at]),
        size=abs(new - old) * 0.3 / signal.smallest,
        direction=1 if new > old else -1,
        slack=cut.slack,
        verb=f"{'gradually ' * gradual}{verb} its relation to {pairing.target.column.name}"
        + ", most clearly" * gradual,
        figures=f"correlation{of} {old:+.2f} before, {new:+.2f} after",
        trace=Trace(
            "Correlation with the target", timeline.spread(signal.series, figures), "correlation"
        ),
        doubtful=not signal.is_clear(cut) or verb == "strengthens",
    )
