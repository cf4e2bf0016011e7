"""Codes that stand for "missing": numbers at one end of a column that are no part of its scale."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from featureaudit.scanning.outline import Outline

MOST_CODES = 4  # At one end, as in 996, 997, 998 and 999.
OUTER = 10  # The levels that show how a scale ends.
REPEATED = 3  # Rows. Fewer may be a typing error.
# Times the widest outer step. A long tail takes wide steps, so its top code is not detached.
DETACHED = 10
_SMALL_NEGATIVES = frozenset(range(-9, 0))
REMOTE = 5  # Times the range of the other values.
# Runs of one digit, the limits of integer types, and the fill values of floats, netCDF and Stata.
_CONVENTIONAL = re.compile(
    r"-9(\.9+)?|-?(9{2,}(\.9+|\.?[5-8])?|9{4,}\.\d+|9[6-8]|7{2,}|8{2,}|999\.25"
    r"|3276[78]|6553[56]|214748364[78]|429496729[56]|9\.22337\d*e\+18"
    r"|(1|(9\.99|3\.40|1\.79|9\.969|8\.988|1\.701|1\.00000)\d*)e\+([2-9]\d|\d{3}))"
)


def detached_codes(outlines: Sequence[Outline]) -> dict[Outline, list[float]]:
    """A code that is plain in one column needs less proof in the others."""
    found = {outline: _codes(outline, set()) for outline in outlines}
    uses = Counter(code for codes in found.values() for code in codes)
    # Among thousands of columns, one column's code says nothing of the rest.
    shared = {code for code, columns in uses.items() if columns >= len(outlines) / 100}
    for outline in outlines if shared else ():
        if shared.intersection([*outline.levels[:MOST_CODES], *outline.levels[-MOST_CODES:]]):
            found[outline] = _codes(outline, shared)
    return found


def _codes(outline: Outline, shared: set[float]) -> list[float]:
    finite = slice(*outline.levels.searchsorted([-sys.float_info.max, np.inf]))
    levels, rows = outline.levels[finite], outline.level_rows[finite]
    codes: list[float] = []
    # The low end is tried again, because a code at the high end stretches the range.
    for step in (1, -1, 1):
        if count := _codes_at_start(levels[::step], rows[::step], shared):
            codes += levels[::step][:count].tolist()
            levels, rows = levels[::step][count:][::step], rows[::step][count:][::step]
        elif step == -1:
            break
    return codes


def _codes_at_start(levels: np.ndarray, rows: np.ndarray, shared: set[float]) -> int:
    """How many of the first levels are codes. The levels run from one end inwards."""
    outer = levels[: min(MOST_CODES, max(len(levels) - 2, 0))].tolist()
    family = list(takewhile(lambda v: v in _SMALL_NEGATIVES or _is_known(v, shared), outer))
    for count in range(len(family) or len(outer[:1]), 0, -1):
        if (family or rows[0] >= REPEATED) and _are_codes(levels, rows, count, shared):
            return count
    return 0


def _is_known(value: float, shared: set[float]) -> bool:
    return value in shared or bool(_CONVENTIONAL.fullmatch(f"{value:.15g}"))


def _are_codes(levels: np.ndarray, rows: np.ndarray, count: int, shared: set[float]) -> bool:
    value, times, rest = float(levels[count - 1]), rows[:count].sum(), levels[count:]
    known = _is_known(value, shared)
    if not known and (times < REPEATED or value in (0, 1, 100)):  # The usual ends of scales.
        return False
    near, far = rest[0], rest[-1]
    gap, reach, steps = abs(value - near), abs(far - near), np.abs(np.diff(rest[: OUTER + 1]))
    if known and gap >= REMOTE * reach and (times > 1 or len(rest) >= OUTER):
        return True
    if value < 0 <= near < far and times >= REPEATED and (known or value.is_integer()):
        # The only negative values: they are out of step, or a wide scale stops dead at -1.
        skips = gap >= (2 if value == -1 else 3) * np.median(steps) and len(rest) > 3
        stops = levels[0] == -1 and len(rest) > 4 * OUTER
        return bool(skips or stops or (known and gap not in steps))
    if value == 9 and far in (0, 1) and times >= REPEATED:  # A questionnaire's "no answer".
        return bool(near <= 5 and (steps == 1).all())
    if known:
        # A second code, beside it or in another column, is evidence too.
        least = DETACHED / (3 if count > 1 or value in shared else 1) * steps.max()
        return bool(times > 1 and gap >= max(least, reach / 4))
    # Any other number must pile up, where the scale has long thinned out.
    piled = times >= REPEATED * rows[count : count + 3].max() and len(rest) >= OUTER
    return bool(piled and gap >= REMOTE * reach)
