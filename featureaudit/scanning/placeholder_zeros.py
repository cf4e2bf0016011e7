"""Zeros that stand for "not measured", as opposed to "none"."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from featureaudit.scanning.outline import Outline
from featureaudit.scanning.placeholder_numbers import OUTER, REPEATED
from featureaudit.stats.counts import crosstab

# "None" is a common answer and a failed measurement a rare one. So the larger their share of the
# rows, the further zeros must lie from the other values.
RARE, COMMON = 0.01, 0.25
NO_AMOUNT = 40  # Standard deviations from zero. What varies so little is a position, as a year is.
FEW_LEVELS = 20  # So few are groups, or the steps of a scale that may well start at zero.
NEARLY_ALL = 0.9
MOST_COMPARED = 10  # Partners of a column, and sets of failed rows: a limit for wide tables.


@dataclass(frozen=True, eq=False)
class _Zeros:
    outline: Outline
    rows: np.ndarray  # A mask of the sample.
    # From zero to the nearest value, in units of the lower tail, which reaches that far with a
    # chance of exp(-gap); and as a share of the median.
    gap: float = 0.0
    floor: float = 0.0
    deviations: float = 0.0  # From zero to the median, in robust standard deviations.

    @cached_property
    def share(self) -> float:
        return np.count_nonzero(self.rows) / len(self.rows)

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
    groups = _Groups(outlines)
    doubtful = [z for z in zeros if z.apart and z.share <= COMMON]
    suspects = [z for z in zeros if z.impossible] + _failing_together(doubtful)
    sure = dict.fromkeys(z for z in suspects if not groups.explain(z))
    failures = list({z.rows.tobytes(): z.rows for z in sure}.values())[:MOST_COMPARED]
    following = (z for z in zeros if z not in sure and any(_follow(z, rows) for rows in failures))
    return [z.outline for z in (*sure, *(z for z in following if not groups.explain(z)))]


def _measure(outline: Outline, codes: list[float]) -> _Zeros:
    zero = outline.raw == 0
    real = np.isfinite(outline.levels)
    for value in (0, *codes):
        real &= outline.levels != value
    levels, rows = outline.levels[real], outline.level_rows[real]
    if len(levels) < 3 or levels[0] < 0 < levels[-1]:
        return _Zeros(outline, zero)
    if levels[0] < 0:
        levels, rows = -levels[::-1], rows[::-1]
    step = median(np.diff(levels[: OUTER + 1]).tolist())
    if levels[0] < 3 * step:  # A count, or anything else that runs down to zero.
        return _Zeros(outline, zero)
    lowest = np.repeat(levels[: OUTER + 1], rows[: OUTER + 1].clip(max=OUTER + 1))[: OUTER + 1]
    quartile, middle = levels[np.searchsorted(rows.cumsum(), np.array([0.25, 0.5]) * rows.sum())]
    deviations = 0.6745 * middle / max(middle - quartile, step)
    # A few steps, or a standard size that many rows share, belong to a tariff and not to nature.
    tariff = len(levels) < FEW_LEVELS or rows.max() > COMMON * rows.sum()
    position = deviations >= NO_AMOUNT and levels[0] > NEARLY_ALL * middle
    if (tariff and not position) or _are_logarithms(levels[:OUTER]):
        return _Zeros(outline, zero)
    tail = max((lowest[-1] - lowest[:-1]).mean(), step)
    return _Zeros(outline, zero, levels[0] / tail, levels[0] / middle, deviations)


def _are_logarithms(lowest: np.ndarray) -> bool:
    """The logarithm of an amount is set to zero where there was none."""
    if lowest[-1] > 12:  # Single precision would hide the amount's last digit.
        return False
    tenths = np.exp(lowest) * 10
    return bool(np.mean(np.abs(tenths - np.round(tenths)) < 0.02) >= 0.6)


def _failing_together(zeros: list[_Zeros]) -> list[_Zeros]:
    """Those on the same rows as another's, unless one column follows from the other, as a tax."""
    if len(zeros) < 2:
        return []
    masks = np.array([z.rows for z in zeros], np.float32)
    both = masks @ masks.T
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    linked = (both >= NEARLY_ALL * either) & ~np.eye(len(zeros), dtype=bool)
    return [
        z
        for z, partners in zip(zeros, linked, strict=True)
        if not z.impossible
        and any(_unrelated(z, zeros[k]) for k in np.flatnonzero(partners)[:MOST_COMPARED])
    ]


def _unrelated(one: _Zeros, other: _Zeros) -> bool:
    pair = np.array([one.outline.raw, other.outline.raw])
    pair = pair[:, (np.isfinite(pair) & (pair != 0)).all(axis=0)]
    return pair.shape[1] > 2 and abs(np.corrcoef(pair)[0, 1]) < NEARLY_ALL


def _follow(zeros: _Zeros, failed: np.ndarray) -> bool:
    """Whether they fill, far beyond chance, the rows on which another column went unmeasured."""
    rows, share = np.count_nonzero(failed), zeros.share
    together = np.count_nonzero(zeros.rows & failed)
    by_chance = rows * share + 4 * np.sqrt(rows * share * (1 - share))
    if together < max(NEARLY_ALL * rows, by_chance, REPEATED):
        return False
    nowhere_else = together >= NEARLY_ALL * zeros.rows.sum()
    return bool(nowhere_else or (zeros.floor >= 0.1 and share <= 0.5))


@dataclass(frozen=True)
class _Groups:
    outlines: Sequence[Outline]

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns of few levels as codes, the rows of each code, and the fewest of those."""
        few = [o for o in self.outlines if o.distinct <= FEW_LEVELS]
        codes = np.array([np.searchsorted(o.levels, o.raw) for o in few], np.uint8)
        sizes = _tallies(codes) if few else np.zeros((0, 1))
        return codes, sizes, np.where(sizes >= REPEATED, sizes, np.inf).min(axis=1)

    def explain(self, zeros: _Zeros) -> bool:
        """Whether they are those of some group, as salaries of zero are those of the unemployed.

        A column of few levels explains its own: there, zero is one of the answers.
        """
        if zeros.deviations >= NO_AMOUNT:
            return False
        rows, (codes, sizes, smallest) = np.flatnonzero(zeros.rows), self._cells
        fitting = np.flatnonzero(NEARLY_ALL * smallest <= len(rows))
        if not len(fitting):
            return False
        inside = _tallies(codes.take(rows, axis=1)[fitting])
        full = inside >= np.maximum(NEARLY_ALL * sizes[fitting], REPEATED)
        return bool((inside * full).sum(axis=1).max() >= NEARLY_ALL * len(rows))


def _tallies(codes: np.ndarray) -> np.ndarray:
    """Columns × codes, of which the last may be "missing"."""
    columns = np.arange(len(codes)).repeat(codes.shape[1])
    return crosstab(columns, codes.ravel(), (len(codes), FEW_LEVELS + 1))
