"""Natural bounds: zero, a whole share, and today."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from featureaudit.analyses.row_rules.candidate import (
    FEWEST_ROWS,
    MOST_BROKEN,
    STEEP,
    Candidate,
    quantities,
    steepness,
)
from featureaudit.rules.conditions import identifier
from featureaudit.scanning.column import Column
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.scan import Scan

NEAR_THE_TOP = 0.03  # Of the rows, in the top fifth of a share's range.
FARTHEST = 3  # Times the whole. An amount with a long tail goes further.
FEWEST_APART = 5


def candidates(scan: Scan) -> Iterator[Candidate]:
    for column in scan.columns:
        yield from bounds_of(scan, column)


def bounds_of(scan: Scan, column: Column) -> Iterator[Candidate]:
    if column.present < FEWEST_ROWS:
        return
    if column.field.storage == "datetime" and len(column.real[0]) > 2:
        tomorrow_night = (time.time() // DAY + 2) * DAY - 1  # A day's grace covers every time zone.
        test = "< CURRENT_DATE + INTERVAL '2 days'"
        yield from _bound(scan, column, "future", "is in the future", test, tomorrow_night, 1)
    elif quantities([column]):
        yield from _bound(scan, column, "negative", "is negative", ">= 0", 0.0, -1)
        whole = 1 if column.percentiles[95] <= 1 else 100
        if column.percentiles[95] <= whole and (telling := _is_share(column, whole)) is not None:
            found = _bound(scan, column, "over", f"is over {whole}", f"<= {whole}", whole, 1)
            telling = telling and column.percentiles[-1] <= FARTHEST * whole
            yield from (replace(rule, telling=bool(telling)) for rule in found)


def _is_share(column: Column, whole: float) -> bool | None:
    """True if it fills that range, False if it only may be a share, and None if nothing says so."""
    values, rows = column.real
    fifths = np.searchsorted(np.array([0.6, 0.8, 1]) * whole, values)
    _, below, top, over = np.bincount(fifths, rows, 4)
    if np.sum(fifths == 2) > 2 and top >= NEAR_THE_TOP * rows.sum():
        return True
    # Or it thins out towards the bound, and has far more beyond than that decline would leave.
    apart = top < below and over >= 5 * top**2 / (below - top) + FEWEST_APART
    return False if apart and column.percentiles[95] > whole / 4 else None


def _bound(
    scan: Scan, column: Column, key: str, fault: str, test: str, bound: float, side: int
) -> Iterator[Candidate]:
    moments = column.counts.moments
    assert moments is not None
    extreme = moments.high if side > 0 else moments.low
    broken = side * (extreme - bound) > 0
    if broken:
        values = column.values[scan.uniform()]
        if not (side * (values - bound) > 0).any():  # The extremes are of every row.
            values = np.append(values, extreme)
        # On a log scale, a heavy tail thins out as quickly as a light one.
        past = np.log(values / bound) if key == "over" else side * (values - bound)
        inside, outside = -past[past <= 0], past[past > 0]
        if len(outside) > max(MOST_BROKEN * len(inside), 1):
            return
        if steepness(inside, outside, len(scan.columns)) < STEEP:
            return
    shown = column.show.examples([extreme]) if broken else []
    yield Candidate(
        (column,),
        f"{column.name} {fault}",
        telling=True,
        sql=f"{identifier(column.name)} {test}",
        key=key,
        example=f"as far as {shown[0]}" if shown else "",
        worth_counting=broken,
    )
