"""Changes of unit. They show as steps in the logarithm of a column's magnitude."""

from dataclasses import replace

import numpy as np

from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.column_signals import ColumnSignal
from featureaudit.analyses.timeline.cuts import Cut
from featureaudit.analyses.timeline.shifts import LONGEST_EPISODE, medians
from featureaudit.analyses.timeline.signals import Signal
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.scanning.column import Column
from featureaudit.stats.units import UnitChange, unit_change

SMALLEST_FACTOR = 1.5
FEWEST_ROWS = 5
REACHES = (1 / 6, 1 / 30, 1.0)  # Shares of the rows on each side: trends and seasons favour few.


def unit_changes(
    timeline: Timeline, column: Column, values: np.ndarray, penalty: float
) -> list[Change]:
    """`values` are the timeline's, with NaN where they say nothing. Zero is zero in any unit."""
    series = timeline.series(np.abs(values) > 0)
    if series is None:
        return []
    values = values[series.places]
    signal = Signal(series, np.log(np.abs(values)), "deviations", penalty, 0.25)
    if np.ptp(signal.means) < np.log(SMALLEST_FACTOR):
        return []
    tracked, changes = ColumnSignal(column, "unit", signal, values), list[Change]()
    for cut in signal.cuts:
        if not (unit := _unit(signal, values, cut)):
            continue
        start = timeline.snapped(series.places[cut.at])
        if changes and _undoes(changes[-1], unit, start - LONGEST_EPISODE * timeline.size):
            changes[-1] = replace(changes[-1], stop=start)
            continue
        changes.append(
            Change(
                column=column,
                kind="unit",
                start=start,
                size=max(cut.size, 2.0),
                direction=int(np.sign(cut.jump)),
                slack=cut.slack,
                verb=f"changes unit ({unit.name})",
                figures=medians(tracked, cut),
                trace=tracked.trace(timeline),
                unit=unit,
            )
        )
    return changes


def in_first_unit(values: np.ndarray, changes: list[Change]) -> np.ndarray:
    for change in reversed(changes):
        if change.unit:
            values, rows = values.copy(), slice(change.start, change.stop)
            values[rows] = (values[rows] - change.unit.offset) / change.unit.factor
    return values


def _undoes(earlier: Change, unit: UnitChange, since: float) -> bool:
    recent = earlier.stop is None and earlier.start >= since
    return (
        recent
        and earlier.unit is not None
        and bool(np.isclose(earlier.unit.factor * unit.factor, 1))
    )


def _unit(signal: Signal, values: np.ndarray, cut: Cut) -> UnitChange | None:
    if (
        min(cut.at - cut.before, cut.after - cut.at) < FEWEST_ROWS
        or cut.gain < 1.6 * signal.penalty
    ):
        return None
    # A series that grows fast from near zero differs by such factors too, but not row to row.
    old, new = (signal.figures[at - FEWEST_ROWS : at] for at in (cut.at, cut.at + FEWEST_ROWS))
    error = np.sqrt((old.var() + new.var()) / (FEWEST_ROWS - 1))
    if np.sign(cut.jump) * (new.mean() - old.mean()) + 3 * error < 0.5 * abs(cut.jump):
        return None
    for share in REACHES:
        reach = max(round(share * len(values)), 24)
        old = values[max(cut.before, cut.at - reach) : cut.at]
        new = values[cut.at : min(cut.after, cut.at + reach)]
        unit = unit_change(_percentiles(old), _percentiles(new), min(len(old), len(new)))
        # The step itself must be the factor.
        if unit and (unit.offset or abs(np.log(unit.factor) / cut.jump - 1) <= 0.3):
            return unit
    return None


def _percentiles(values: np.ndarray) -> np.ndarray:
    return np.interp(np.linspace(0, len(values) - 1, 101), np.arange(len(values)), np.sort(values))
