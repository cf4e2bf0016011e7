"""Recognising the same quantity in another unit."""

from dataclasses import dataclass

import numpy as np

from featureaudit import phrasing

# Other factors than powers of ten: the factor, and the units before and after.
CONVERSIONS = (
    (60.0, "minutes", "seconds"),
    (3600.0, "hours", "seconds"),
    (24.0, "days", "hours"),
    (12.0, "years", "months"),
    (365.25, "years", "days"),
    (2.54, "inches", "centimetres"),
    (25.4, "inches", "millimetres"),
    (2.20462, "kilograms", "pounds"),
    (1.60934, "miles", "kilometres"),
    (3.28084, "metres", "feet"),
    (3.6, "m/s", "km/h"),
)
BODY = slice(10, 91)  # Of 101 percentiles: the tails are too noisy to compare.


@dataclass(frozen=True)
class UnitChange:
    """New values are the old ones times `factor`, plus `offset`."""

    factor: float
    offset: float = 0.0
    units: tuple[str, str] | None = None  # What a factor other than a power of ten suggests.

    @property
    def name(self) -> str:
        sign = "×" if self.factor > 1 else "÷"
        size = f"{sign}{phrasing.number(max(self.factor, 1 / self.factor))}"
        if self.units is None:
            return size
        units = f"as from {self.units[0]} to {self.units[1]}"
        return units if self.offset else f"{size}, {units}"

    @property
    def undoing(self) -> str:
        shift = f"{'subtract' if self.offset > 0 else 'add'} {phrasing.number(abs(self.offset), 5)}"
        size = phrasing.number(max(self.factor, 1 / self.factor), 6)
        scale = f"{'divide' if self.factor > 1 else 'multiply'} by {size}"
        return " and ".join([shift] * bool(self.offset) + [scale] * (self.factor != 1))

    def reversed(self) -> "UnitChange":
        units = self.units and (self.units[1], self.units[0])
        return UnitChange(1 / self.factor, -self.offset / self.factor, units)


OFFSETS = (
    UnitChange(1.8, 32.0, ("Celsius", "Fahrenheit")),
    UnitChange(1.0, 273.15, ("Celsius", "kelvin")),
)


def unit_change(before: np.ndarray, after: np.ndarray, rows: int) -> UnitChange | None:
    """The conversion that maps 101 percentiles on to 101 others, from at least `rows` rows each."""
    old, new = (np.abs(side[BODY]).mean() for side in (before, after))
    if not (old and new):  # Mostly zeros: only the tails tell.
        old, new = (np.abs(side[1:-1]).mean() for side in (before, after))
    if not (old and new):
        return None
    if new < old:
        change = unit_change(after, before, rows)
        return change and change.reversed()
    ratio, noise = new / old, 2.5 / np.sqrt(rows)
    spreads = [float((side[1:-1] / new).std() * new) for side in (before, after)]
    if not all(spreads):
        return None
    # A real rise seldom widens the spread by the very same factor.
    widening = spreads[1] / spreads[0]
    relative_error = min(spreads[0] / old, 1.5) * noise
    for factor, *units in CONVERSIONS:
        tolerance = 0.025 if factor < 20 else 0.08
        precise = relative_error <= 2 * tolerance or factor >= 50
        near = _off(ratio, factor) <= tolerance + relative_error * (factor >= 50)
        if near and precise and _off(widening, factor) <= 0.1 + noise:
            return UnitChange(factor, units=(units[0], units[1]))
    power = round(float(np.log10(ratio)))
    tolerance = min(0.15 + relative_error, 0.45) if power == 1 else min(0.4 + relative_error, 1.0)
    widens = _off(widening, ratio) <= (0.5 + noise if power == 1 else 2.0)
    if power and _off(ratio, 10.0**power) <= tolerance and widens:
        return UnitChange(10.0**power)
    for change in OFFSETS:
        misfit = np.abs(before[BODY] * change.factor + change.offset - after[BODY]).mean()
        earthly = -60 < before[50] < 60 and misfit <= 0.1 * abs(after[50] - before[50])
        alike = _off(widening, change.factor) <= min(0.1 + noise, 0.3)
        if earthly and alike and misfit <= (0.2 + noise) * spreads[1]:
            return change
    return None


def _off(ratio: float, factor: float) -> float:
    return abs(float(np.log(ratio / factor)))
