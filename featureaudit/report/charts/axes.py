"""Scales, and their round ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from featureaudit.result import Figure

Unit = Literal["number", "share", "time"]
LARGEST = 1e300  # Leaves room for the arithmetic of a scale.
EPOCH = datetime(1970, 1, 1)
DAY, MONTH = 86_400, 2_629_746
_SECONDS = (1, 10, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, DAY, 2 * DAY, 7 * DAY, 14 * DAY)
_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000, 60_000)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...] = ()

    def place(self, value: float, start: float, end: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return start + share * (end - start)


def axis_over(values: Iterable[Figure], unit: Unit, steps: int, rounded: bool = True) -> Axis:
    """An axis with at most about `steps` steps; if `rounded`, it ends on ticks."""
    known = [min(max(v, -LARGEST), LARGEST) for v in values if v is not None]
    low, high = min(known, default=0), max(known, default=1)
    if high - low <= max(abs(low) * 1e-12, 1 / LARGEST):
        margin = DAY if unit == "time" and abs(low) < 1e12 else max(abs(low) / 10, 0) or 1
        low, high = (low - margin if abs(low) > 1 / LARGEST else 0), high + margin
    if unit == "time":
        return Axis(low, high, tuple(_time_ticks(low, high, steps)))
    rough = (high - low) / steps
    power = 10.0 ** math.floor(math.log10(rough))
    whole = unit == "number" and all(v == int(v) for v in known)
    factors = (1, 2, 5, 10) if power < 10 and unit == "number" else (1, 2, 2.5, 5, 10)
    step = next(power * f for f in factors if power * f >= rough * 0.999)
    step = max(step, 1) if whole and high - low > 1 else step
    if rounded:
        low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    places = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    size = max(abs(low), abs(high))
    return Axis(low, high, tuple((p * step, _tick(p * step, step, size, unit)) for p in places))


def _tick(value: float, step: float, size: float, unit: Unit) -> str:
    if unit == "share":
        return f"{value * 100:.6g}%".replace("-", "−")
    if not value:
        return "0"
    for scale, suffix in ((1e15, ""), (1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size >= max(scale, 1e4) and step >= scale / 100:
            return (f"{value / scale:.12g}{suffix}" if suffix else f"{value:.6g}").replace("-", "−")
    return f"{value:.12g}".replace("-", "−")


def _time_ticks(low: float, high: float, steps: int) -> Iterable[tuple[float, str]]:
    rough = (high - low) / steps
    first, last = _moment(low), _moment(high)
    if step := next((seconds for seconds in _SECONDS if seconds >= rough), None):
        clock = "%H:%M:%S" if step < 60 else "%H:%M" if first.date() == last.date() else "%d, %H:%M"
        for place in range(math.ceil(low / step), math.floor(high / step) + 1):
            at = _moment(place * step)
            yield place * step, at.date().isoformat() if step >= DAY else at.strftime(clock)
        return
    months = next((months for months in _MONTHS if months * MONTH >= rough), _MONTHS[-1])
    start = -(-(first.year * 12 + first.month - 1) // months) * months
    for place in range(start, last.year * 12 + last.month, months):
        at = datetime(place // 12, place % 12 + 1, 1)
        if at >= first:
            yield (at - EPOCH).total_seconds(), at.date().isoformat()[: 7 if months < 12 else 4]


def _moment(seconds: float) -> datetime:
    """Held within the years that a `datetime` can be."""
    return EPOCH + timedelta(seconds=min(max(seconds, -62_135_596_800), 253_402_214_400))


def day(seconds: float) -> str:
    return _moment(seconds).date().isoformat()
