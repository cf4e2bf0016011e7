"""Zeros that stand for "not measured", as opposed to "none"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.scanning.outline import Outline
from featureaudit.scanning.placeholder_numbers import OUTER, REPEATED
from featureaudit.stats.counts import equal_shares

# "None" is a common answer and a failed measurement a rare one. So the larger their share of the
# rows, the further zeros must lie from the other values.
RARE, COMMON = 0.01, 0.25
NO_AMOUNT = 40  # Standard deviations from zero. What varies so little is a position, as a year is.
FEW_LEVELS = 20  # So few are groups, or the steps of a scale that may well start at zero.
NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class _Zeros:
    outline: Outline
    rows: np.ndarray  # A mask of the sample.
    # From zero to the nearest value, in units of the lower tail, which reaches that far with a
    # chance of exp(-gap); and as a share of the median.
    gap: float = 0.0
    floor: float = 0.0
    deviations: float = 0.0  # From zero to the median, in robust standard deviations.

    @property
    def share(self) -> float:
        return float(self.rows.mean())

    @property
    def apart(self) -> bool:
        return self.gap >= 3 and self.floor >= 0.1 and self.deviations >= 2

    @property
    def impossible(self) -> bool:
        far = self.apart and self.floor >= 0.2 and self.deviations >= 3
        if self.share > COMMON:
            return far and self.deviations >= NO_AMOUNT
        return far or (self.apart and self.share <= RARE)


def unmeasured_zeros(
    codes: dict[Outline, list[float]], outlines: Sequence[Outline]
) -> list[Outline]:
    """The columns in which zero is a placeholder, among those that are given with their codes."""
    zeros = [_measure(o, own) for o, own in codes.items() if o.distinct > 3 and 0 in o.levels]
    apart = [z for z in zeros if z.apart and z.share <= COMMON]
    sure = [
        z
        for z in zeros
        if (z.impossible or (z in apart and any(_fail_together(z, other) for other in apart)))
        and not _mean_none(z, outlines)
    ]
    failures = list({z.rows.tobytes(): z.rows for z in sure}.values())[:FEW_LEVELS]
    return [
        z.outline
        for z in zeros
        if z in sure or (any(_follow(z, rows) for rows in failures) and not _mean_none(z, outlines))
    ]


def _measure(outline: Outline, codes: list[float]) -> _Zeros:
    zero = outline.raw == 0
    if not (codes or 0 in outline.levels[[0, -1]]):
        return _Zeros(outline, zero)
    real = np.isfinite(outline.levels) & ~np.isin(outline.levels, [0, *codes])
    levels, rows = outline.levels[real], outline.level_rows[real]
    if len(levels) < 3 or levels[0] < 0 < levels[-1]:
        return _Zeros(outline, zero)
    if levels[0] < 0:
        levels, rows = -levels[::-1], rows[::-1]
    step = np.median(np.diff(levels[: OUTER + 1]))
    if levels[0] < 3 * step:  # A count, or anything else that runs down to zero.
        return _Zeros(outline, zero)
    lowest = np.repeat(levels[: OUTER + 1], rows[: OUTER + 1].clip(max=OUTER + 1))[: OUTER + 1]
    _, quartile, median, _, _ = equal_shares(levels, rows, 4)
    deviations = 0.6745 * median / max(median - quartile, step)
    # A few steps, or a standard size that many rows share, belong to a tariff and not to nature.
    tariff = len(levels) < FEW_LEVELS or rows.max() > COMMON * rows.sum()
    if (tariff and not (deviations >= NO_AMOUNT and levels[0] > NEARLY_ALL * median)) or (
        _are_logarithms(levels[:OUTER])
    ):
        return _Zeros(outline, zero)
    tail = max((lowest[-1] - lowest[:-1]).mean(), step)
    return _Zeros(outline, zero, levels[0] / tail, levels[0] / median, deviations)


def _are_logarithms(lowest: np.ndarray) -> bool:
    """The logarithm of an amount is set to zero where there was none."""
    if lowest[-1] > 12:  # Single precision would hide the amount's last digit.
        return False
    tenths = np.exp(lowest) * 10
    return bool(np.mean(np.abs(tenths - np.round(tenths)) < 0.02) >= 0.6)


def _fail_together(one: _Zeros, other: _Zeros) -> bool:
    """Zero on the same rows, and not merely because one follows from the other, as a tax does."""
    both, either = one.rows & other.rows, one.rows | other.rows
    if one is other or both.sum() < max(NEARLY_ALL * either.sum(), REPEATED):
        return False
    pair = np.array([one.outline.raw[~either], other.outline.raw[~either]])
    return bool(abs(np.corrcoef(pair[:, np.isfinite(pair).all(axis=0)])[0, 1]) < NEARLY_ALL)


def _follow(zeros: _Zeros, failed: np.ndarray) -> bool:
    """Whether they fill, far beyond chance, the rows on which another column went unmeasured."""
    rows, share = np.count_nonzero(failed), zeros.share
    together = np.count_nonzero(zeros.rows & failed)
    by_chance = rows * share + 4 * np.sqrt(rows * share * (1 - share))
    if together < max(NEARLY_ALL * rows, by_chance, REPEATED):
        return False
    nowhere_else = together >= NEARLY_ALL * zeros.rows.sum() and zeros.outline.distinct > FEW_LEVELS
    return bool(nowhere_else or (zeros.floor >= 0.1 and share <= 0.5))


def _mean_none(zeros: _Zeros, outlines: Sequence[Outline]) -> bool:
    """Whether they are those of some group, as salaries of zero are those of the unemployed."""
    if zeros.deviations >= NO_AMOUNT:
        return False
    for other in outlines:
        if other.distinct <= FEW_LEVELS and other is not zeros.outline:
            groups, sizes = np.unique(other.raw[zeros.rows], return_counts=True)
            groups = groups[sizes >= REPEATED]
            if sizes[sizes >= REPEATED].sum() >= NEARLY_ALL * sizes.sum():
                inside = np.isin(other.raw, groups) | np.isnan(other.raw) & np.isnan(groups).any()
                if zeros.rows[inside].mean() >= NEARLY_ALL:
                    return True
    return False
