"""Numbers that stand for "missing": codes detached from the bulk."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from featureaudit.scanning.outline import Outline

Found = dict[int, list[float]]  # By column position.

MOST_CODES = 4  # At one end, as in 996, 997, 998 and 999.
MANY_LEVELS, WIDE_SCALE = 10, 40
_ENDS_OF_SCALES = (0, 1, 100)
_NINES = re.compile(r"9{2,}|9{2,}[5-8]|9[6-8]|7{2,}|8{2,}|99925")
_TYPE_LIMITS = frozenset(2.0**bits - less for bits in (15, 16, 31, 32, 63) for less in (0, 1))
# The leading digits of huge fill values: of floats' limits, and of netCDF, Stata and Surfer.
_FILLS = re.compile(r"10{5}|9{3}|340|179|9969|8988|1701")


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


def finite_levels(outline: Outline) -> tuple[np.ndarray, np.ndarray]:
    levels, rows = outline.levels, outline.level_rows
    if len(levels) and (np.isinf(levels[0]) or np.isinf(levels[-1])):
        return levels[np.isfinite(levels)], rows[np.isfinite(levels)]
    return levels, rows


def _codes(outline: Outline, shared: frozenset[float]) -> list[float]:
    levels, rows = finite_levels(outline)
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
    if size >= 1e20:
        return bool(_FILLS.match(f"{size:.5e}".replace(".", "")))
    if size >= 9999 and set(str(int(size))) == {"9"}:  # Single precision garbles the decimals.
        return True
    return value == -9 or size in _TYPE_LIMITS or bool(_NINES.fullmatch(digits))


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
        if value == -1 and levels[count] == 0:  # Noise round zero is no family of codes.
            times = int(rows[:count].max())
        if (times > 1 or run) and _is_code(value, times, levels[count:], rows[count:], shared):
            return count
    return int(_stops_at_minus_one(levels, rows))


def _stops_at_minus_one(levels: np.ndarray, rows: np.ndarray) -> bool:
    """A wide scale that ran through -1 would not stop dead there."""
    wide = len(levels) > (MANY_LEVELS if levels[1] else WIDE_SCALE)
    return bool(levels[0] == -1 and levels[1] >= 0 and rows[0] >= 5 and wide)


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
        if times >= 3 and _looks_like_code(value) and gap not in nearby:
            return True
        if gap <= 1:
            return whole and many and (spike or (steps >= 10 and times >= 3))
        if steps >= 2 and times >= 3 and len(rest) >= 4 and whole:
            return value == -1 or steps >= 10 or (steps >= 3 and (spike or value >= -9))
    if _looks_like_code(value) and not _are_prices(value, rest):
        if times == 1:
            return abs(value) >= 99 and gap >= (1 if value < 0 else 5) * reach and many
        plain = set(f"{abs(value):.0f}") == {"9"} and times >= 5 and many and steps >= 10
        needed = reach / 2 if plain else reach  # As 99 beyond ages that end at 64.
        return (gap >= needed and steps >= 5) or (
            abs(value) >= 999 and spike and steps >= 10 and gap >= reach / 4
        )
    if value in shared and value not in range(-8, 10):
        return steps >= (3 if spike else 10) and gap >= reach / 4
    if value == 9 and far in (0, 1) and near <= 5 and near - far + 1 == len(rest):
        # A questionnaire's "no answer", unless the answers thin out as a count's do.
        return times >= 5 and bool(near <= 2 or rest_rows[0] >= 0.05 * rest_rows.sum())
    if value in _ENDS_OF_SCALES:
        return False
    return many and spike and gap >= (3 if _is_round(value) else 10) * reach


def _are_prices(value: float, rest: np.ndarray) -> bool:
    """Among 199, 299 and 499, 999 is a price too."""
    wholes = np.unique(np.floor(rest[: 10 * MANY_LEVELS]))[-MANY_LEVELS:]
    nines = np.count_nonzero(wholes % 10 == 9)
    return bool(value > 0 and nines >= max(len(wholes) / 2, 2))
