"""The signals that are followed in each sort of column."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from featureaudit.analyses.timeline.change import ChangeKind, Trace
from featureaudit.analyses.timeline.signals import FEW_SLICES, Signal
from featureaudit.analyses.timeline.timeline import Subseries, Timeline
from featureaudit.scanning.column import Column

SMALLEST, SMALLEST_IN_TARGET = 0.25, 0.12
SMALLEST_DOUBLING = 0.45  # A spread about 1.4 times as wide.
SECONDARY_PENALTY = 2.0  # For the three more signals that spread and shape add.
MOVING_PENALTY = 6.0  # Where the level moves, spread and shape move with it.
LEAST_NOISE = 0.35  # As a share of the column's spread; changes in fainter noise do not matter.
STATIONARY_NOISE = 0.88  # Likewise; with this much, the level hardly moves.
SPARSE_PENALTY = 6.0  # A column that is mostly one value has far from normal noise.
# Where the characteristic functions of flat, peaked and skewed laws lie furthest from the normal's.
PEAK_FREQUENCY, SKEW_FREQUENCY = 2.5, 2.0
MOST_SHARES = 6
FEW_VALUES = 10
SLOPE_PARTS = 6


@dataclass(frozen=True, eq=False)
class ColumnSignal:
    """A signal, and what it stands for."""

    column: Column
    kind: ChangeKind
    signal: Signal
    values: np.ndarray  # Of the series.
    label: str = ""  # The level whose share it follows.
    followed: tuple[float, ...] = ()  # That level, encoded.
    sign: int = 1  # Turns the signal's direction into the column's; 0 if that has none.

    def trace(self, timeline: Timeline) -> Trace:
        shares = self.signal.scale == "share"
        figures = timeline.spread(
            self.signal.series, self.signal.figures if shares else self.values
        )
        return Trace(self.label, figures, "share" if shares else "values")


def has_levels(column: Column) -> bool:
    few = column.distinct <= FEW_VALUES and column.whole
    return not column.ordered or column.distinct <= 2 or few


def signals_of(
    column: Column, series: Subseries, values: np.ndarray, converted: np.ndarray, penalty: float,
    peers: np.ndarray | None = None,
) -> list[ColumnSignal]:  # fmt: skip
    """`converted` is `values` with any change of unit undone. What a segment shares with the
    course of its `peers`, at each place of the timeline, is taken out of its level.
    """
    smallest = SMALLEST_IN_TARGET if column.role == "target" else SMALLEST
    if has_levels(column):
        return list(_share_signals(column, series, values, penalty, smallest))
    sparse = _is_sparse(column)
    needed = penalty + SPARSE_PENALTY * sparse
    figures = compressed(converted)
    if peers is not None:
        figures = _less(figures, peers[series.places])
    level = Signal(series, figures, "deviations", needed, smallest, sudden_too=not sparse)
    if sparse:
        return [ColumnSignal(column, "level", level, values)]
    centred = level.locally_centred().astype(np.float32)
    noise = centred.std() / (level.centred().std() or np.inf)
    if noise < LEAST_NOISE:
        return [ColumnSignal(column, "level", level, values)]
    penalty += MOVING_PENALTY if noise < STATIONARY_NOISE else SECONDARY_PENALTY
    stationary = noise >= STATIONARY_NOISE and len(level.means) >= FEW_SLICES
    spread = Signal(
        series, np.sqrt(np.abs(centred)), "doublings", penalty, SMALLEST_DOUBLING, stationary
    )
    bounds = sorted({0, *(cut.at for s in (level, spread) for cut in s.cuts), len(values)})
    parts = (centred[start:stop] for start, stop in pairwise(bounds))
    # Two points of the characteristic function: the sine follows skew, and the cosine peakedness.
    scores = np.concatenate([part / (part.std() or 1.0) for part in parts])
    waves = np.cos(PEAK_FREQUENCY * scores), np.sin(SKEW_FREQUENCY * scores)
    shapes = (Signal(series, wave, "deviations", penalty, 0.3, stationary) for wave in waves)
    return [
        ColumnSignal(column, "level", level, values),
        ColumnSignal(column, "spread", spread, values),
        *(ColumnSignal(column, "shape", shape, values) for shape in shapes),
    ]


def _less(figures: np.ndarray, course: np.ndarray) -> np.ndarray:
    """The slope is fitted within parts of the series, so that a step hardly sways it."""
    centred = np.concatenate([part - part.mean() for part in np.array_split(course, SLOPE_PARTS)])
    return figures - max(centred @ figures / (centred @ centred or 1.0), 0.0) * course


def _is_sparse(column: Column) -> bool:
    """With most rows at one value, spread and shape only restate how many are not."""
    rows = column.real[1]
    return bool(2 * rows.max() > rows.sum())


def missing_signal(
    column: Column, series: Subseries, values: np.ndarray, penalty: float
) -> ColumnSignal:
    signal = Signal(series, np.isnan(values), "share", penalty, SMALLEST)
    return ColumnSignal(column, "missing", signal, values, "Missing")


def compressed(values: np.ndarray) -> np.ndarray:
    """Far values are drawn in, and a skewed amount is put on a logarithmic scale."""
    some = np.sort(values[:: max(len(values) // 2_000, 1)])
    marks = some[(np.array([0.01, 0.1, 0.5, 0.9, 0.99]) * (len(some) - 1)).round().astype(int)]
    size = float(np.abs(marks).max()) or float(np.abs(values).max()) or 1.0
    values, marks = values / size, marks / size
    if marks[0] >= 0 and marks[4] - marks[2] > 3 * (marks[2] - marks[0]):
        positive = some[some > 0] / size
        floor = positive[len(positive) // 10] / (1 if marks[0] == 0 else 4)
        values, marks = np.log(np.maximum(values, 0) + floor), np.log(marks + floor)
    scale = (marks[3] - marks[1]) or (marks[4] - marks[0]) or 1.0
    return np.arcsinh((np.clip(values, -1e100, 1e100) - marks[2]) / scale)


def _share_signals(
    column: Column, series: Subseries, values: np.ndarray, penalty: float, smallest: float
) -> Iterator[ColumnSignal]:
    known, rows = column.real
    order = np.argsort(-rows, kind="stable")[:MOST_SHARES]
    sign = 0
    if len(known) == 2:  # Which of the two is the rarer may differ from run to run.
        common, rare = (v if column.ordered else column.labels[int(v)] for v in known[order])
        order, sign = order[1:], 1 if max(common, rare) == rare else -1
    for value in known[order].tolist():
        flags = values == value
        if max(5, 0.002 * len(flags)) <= np.count_nonzero(flags) < len(flags):
            # Where a level does not exist it has no noise, which flatters its steps elsewhere.
            life = len(flags) - flags.argmax() - flags[::-1].argmax()
            inflation = min(len(flags) / life, 3.0) if len(known) > 2 else 1.0
            needed = inflation * penalty + np.log(len(order))
            signal = Signal(series, flags, "share", needed, smallest)
            yield ColumnSignal(column, "shares", signal, values, column.show(value), (value,), sign)
