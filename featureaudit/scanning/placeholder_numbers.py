"""Numbers that stand for "missing": codes detached from the bulk, and impossible zeros."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.measures.counts import equal_shares
from featureaudit.scanning.kinds import words_of
from featureaudit.scanning.outline import Outline

Found = dict[int, list[float]]  # By column position.

MOST_CODES = 4  # At one end, as in 996, 997, 998 and 999.
MANY_LEVELS = 10
_NINES = re.compile(r"9{2,}|9{2,}[5-8]|9[6-8]|7{2,}|8{2,}|99925")
_TYPE_LIMITS = frozenset(2.0**bits - less for bits in (15, 16, 31, 32, 63) for less in (0, 1))
# Of things counted, paid, used or done, none at all is an honest amount.
_AMOUNTS = frozenset(
    {
        "amount", "amt", "balance", "bonus", "charge", "cnt", "cost", "count", "day", "debt",
        "deposit", "discount", "duration", "earning", "expense", "fee", "flow", "gain", "hour",
        "income", "loan", "loss", "minute", "n", "num", "number", "output", "paid", "pay",
        "payment", "power", "premium", "profit", "qty", "quantity", "rain", "rainfall", "rent",
        "revenue", "rpm", "salary", "sale", "speed", "spend", "spent", "tax", "tip", "toll",
        "usage", "volume", "wage",
    }
)  # fmt: skip


def detached_codes(outlines: Sequence[Outline]) -> Found:
    """A code that is plain in one column needs less proof in the others."""
    found = {o.position: codes for o in outlines if (codes := _codes(o, frozenset()))}
    known = Counter(code for codes in found.values() for code in codes)
    # Among thousands of columns, one column's code says nothing of the rest.
    shared = frozenset(code for code, times in known.items() if times >= len(outlines) / 100)
    for outline in outlines if shared else ():
        if shared.intersection([*outline.levels[:MOST_CODES], *outline.levels[-MOST_CODES:]]):
            found[outline.position] = _codes(outline, shared)
    return found


def _finite(outline: Outline) -> tuple[np.ndarray, np.ndarray]:
    levels, rows = outline.levels, outline.level_rows
    if len(levels) and (np.isinf(levels[0]) or np.isinf(levels[-1])):
        return levels[np.isfinite(levels)], rows[np.isfinite(levels)]
    return levels, rows


def _codes(outline: Outline, shared: frozenset[float]) -> list[float]:
    levels, rows = _finite(outline)
    codes: list[float] = []
    # The low end is tried again, because a code at the high end stretches the range.
    for step in (1, -1, 1):
        if count := _codes_at_start(levels[::step], rows[::step], shared):
            codes += levels[::step][:count].tolist()
            levels, rows = levels[::step][count:][::step], rows[::step][count:][::step]
        elif step == -1:
            break
    return codes


def _looks_like_code(value: float) -> bool:
    size = abs(value)
    if size < 9:
        return False
    digits = f"{size:.15g}".replace(".", "")
    if size != int(size) and size < 99:  # 9.99 is a price, and 98.0 no different from 9.8.
        return value < 0 and set(digits) == {"9"}
    return value == -9 or size >= 1e20 or size in _TYPE_LIMITS or bool(_NINES.fullmatch(digits))


def _is_round(value: float) -> bool:
    return value == int(value) and len(str(int(abs(value))).rstrip("0")) == 1


def _codes_at_start(levels: np.ndarray, rows: np.ndarray, shared: frozenset[float]) -> int:
    """How many of the first levels are codes. The levels run from one end inwards."""
    if len(levels) < 3:
        return 0
    outer = levels[: min(MOST_CODES, len(levels) - 2)].tolist()
    run = 0
    while run < len(outer) and (
        _looks_like_code(outer[run]) or outer[run] in shared or outer[run] in range(-9, 0)
    ):
        run += 1
    for count in range(max(run, 1), 0, -1):
        value, times = outer[count - 1], int(rows[:count].sum())
        if (times > 1 or run) and _is_code(value, times, levels[count:], rows[count:], shared):
            return count
    return 0


def _is_code(
    value: float, times: int, rest: np.ndarray, rest_rows: np.ndarray, shared: frozenset[float]
) -> bool:
    """Whether `value`, which lies beyond `rest[0]`, is no part of the same scale."""
    near, far = float(rest[0]), float(rest[-1])
    gap, reach = abs(value - near), abs(far - near)
    if gap < 0.05 * reach and value >= 0:
        return False
    nearby = np.abs(np.diff(rest[:MANY_LEVELS]))
    steps = gap / float(np.median(nearby))
    spike = times >= 5 and times >= 3 * rest_rows[:3].max()
    many = len(rest) >= MANY_LEVELS
    if value < 0 <= near < far:  # The only negative value.
        whole = value == int(value)  # Centring a column of mostly zeros leaves a fraction here.
        if gap >= 5 * reach and (_looks_like_code(value) or (whole and times >= 3)):
            return True
        if gap <= 1:
            return whole and many and (spike or (steps >= 10 and times >= 3))
        if steps >= 2 and times >= 3 and len(rest) >= 4 and whole:
            return value == -1 or steps >= 10 or (steps >= 3 and (spike or value >= -9))
    if _looks_like_code(value) and not _are_prices(value, rest):
        if times == 1:
            return abs(value) >= 99 and gap >= (1 if value < 0 else 5) * reach and many
        return (gap >= reach and steps >= 5) or (
            abs(value) >= 999 and spike and steps >= 10 and gap >= reach / 4
        )
    if value in shared and value not in range(-8, 10):
        return steps >= (3 if spike else 10) and gap >= reach / 4
    if value == 9 and far in (0, 1) and near <= 5 and near - far + 1 == len(rest):
        # A questionnaire's "no answer", unless the answers thin out as a count's do.
        return times >= 5 and bool(rest_rows[0] >= 0.05 * rest_rows.sum())
    return value != 0 and many and spike and gap >= (3 if _is_round(value) else 10) * reach


def _are_prices(value: float, rest: np.ndarray) -> bool:
    """Among 199, 299 and 499, 999 is a price too."""
    return value > 0 and bool(np.mean(np.floor(rest[:MANY_LEVELS]) % 10 == 9) >= 0.5)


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
    if len(sure) >= 2:
        unmeasured = np.any([outline.raw == 0 for outline in sure], axis=0)
        sure += [outline for outline in possible if _zero_on(outline, unmeasured)]
    return [outline.position for outline in sure]


def _zero_apart(outline: Outline, codes: list[float]) -> _Zeros | None:
    """The zeros of a measurement that otherwise never comes near zero."""
    levels, rows = _finite(outline)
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
    names_an_amount = any(w.removesuffix("s") in _AMOUNTS for w in words_of(outline.name))
    # A floor that many rows sit on, or a standard size, belongs to a tariff and not to nature.
    if names_an_amount or levels[1] < median / 10 or rows[1:].max() > rows[1:].sum() / 4:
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
