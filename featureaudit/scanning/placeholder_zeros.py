"""Zeros that stand for "not measured"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.scanning.outline import Outline
from featureaudit.scanning.placeholder_numbers import MANY_LEVELS, Found, finite_levels
from featureaudit.stats.counts import equal_shares


@dataclass(frozen=True)
class _Zeros:
    rows: int
    share: float
    nearest: float  # The least other value, over their median.
    deviations: float  # From zero to that median, in robust standard deviations.

    @property
    def impossible(self) -> bool:
        """The commoner or the rarer the zeros, the further the other values must keep away."""
        if self.share > 0.25:
            return self.nearest >= 0.8
        if self.rows < 3:
            return self.nearest >= 0.5 and self.deviations >= 5
        if self.nearest >= 0.5:
            return self.deviations >= 3
        return self.nearest >= 0.2 and self.deviations >= 3.5


def impossible_zeros(outlines: Sequence[Outline], codes: Found) -> list[int]:
    """The positions of the columns in which zero stands for "not measured"."""
    sure, possible = [], []
    for outline in outlines:
        if measured := _zero_apart(outline, codes.get(outline.position, [])):
            if measured.impossible:
                sure.append(outline)
            elif measured.share <= 0.6 and measured.rows >= 3:
                possible.append(outline)
    sure = _without_products(sure, outlines)
    if len(sure) >= 2:
        unmeasured = np.any([outline.raw == 0 for outline in sure], axis=0)
        sure += [outline for outline in possible if _zero_on(outline, unmeasured)]
    return [outline.position for outline in sure]


def _zero_apart(outline: Outline, codes: list[float]) -> _Zeros | None:
    """The zeros of a measurement that otherwise never comes near zero."""
    levels, rows = finite_levels(outline)
    if codes:
        real = ~np.isin(levels, codes)
        levels, rows = levels[real], rows[real]
    if len(levels) <= 2 * MANY_LEVELS or 0 not in (levels[0], levels[-1]):
        return None
    if levels[0]:
        levels, rows = -levels[::-1], rows[::-1]
    if levels[1] < 5 * np.median(np.diff(levels[1:MANY_LEVELS])):
        return None
    _, quartile, median, _, _ = equal_shares(levels[1:], rows[1:], 4)
    # A floor that many rows sit on, or a standard size, belongs to a tariff and not to nature.
    if levels[1] < median / 10 or rows[1:].max() > rows[1:].sum() / 4:
        return None
    if _are_logarithms(levels[1 : MANY_LEVELS + 1]):
        return None
    deviations = 0.6745 * median / (median - quartile) if median > quartile else 0.0
    return _Zeros(int(rows[0]), rows[0] / rows.sum(), levels[1] / median, deviations)


def _zero_on(outline: Outline, unmeasured: np.ndarray) -> bool:
    """Whether its zeros gather, far beyond chance, on the rows where others went unmeasured."""
    zero = outline.raw == 0
    rows, share = int(unmeasured.sum()), zero.mean()
    together = np.count_nonzero(zero & unmeasured)
    excess = together - rows * share
    return bool(together >= 0.7 * rows and excess > 4 * np.sqrt(rows * share * (1 - share)))


def _are_logarithms(lowest: np.ndarray) -> bool:
    """The logarithm of an amount is set to zero where there was none."""
    if lowest[-1] > 12:
        return False
    tenths = np.exp(lowest) * 10
    return bool(np.mean(np.abs(tenths - np.round(tenths)) < 0.02) >= 0.6)


def _without_products(suspects: list[Outline], outlines: Sequence[Outline]) -> list[Outline]:
    """A flag times another column is an interaction term, whose zeros are meant."""
    flags = {(o.raw == 0).tobytes() for o in outlines if suspects and len(o.levels) == 2}

    def is_product(outline: Outline) -> bool:
        zero = outline.raw == 0
        return zero.tobytes() in flags and any(
            other.distinct >= outline.distinct
            and other.raw[zero].all()
            and np.allclose(other.raw[~zero], outline.raw[~zero], equal_nan=True)
            for other in outlines
        )

    return [outline for outline in suspects if not is_product(outline)]
