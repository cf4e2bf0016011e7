"""Natural bounds: zero, a whole share, and today."""

import time
from collections.abc import Iterator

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

# So many of a share's values lie in the top fifth of its range, or any small number would be one.
NEAR_THE_TOP = 0.03


def candidates(scan: Scan) -> Iterator[Candidate]:
    for column in quantities(scan.columns):
        yield from _bound(scan, column, "negative", "is negative", ">= 0", 0.0, -1)
        values, rows = column.real
        for whole in (1, 100):
            top = (values > 0.8 * whole) & (values <= whole)
            if top.sum() > 2 and rows[top].sum() >= NEAR_THE_TOP * rows.sum():
                yield from _bound(scan, column, "over", f"is over {whole}", f"<= {whole}", whole, 1)
                break
    # A day's grace covers every time zone.
    tomorrow_night = (time.time() // DAY + 2) * DAY - 1
    for column in scan.columns:
        if column.field.storage == "datetime" and len(column.real[0]) > 2:
            test = "< CURRENT_DATE + INTERVAL '2 days'"
            yield from _bound(scan, column, "future", "is in the future", test, tomorrow_night, 1)


def _bound(
    scan: Scan, column: Column, key: str, fault: str, test: str, bound: float, side: int
) -> Iterator[Candidate]:
    moments = column.counts.moments
    assert moments is not None
    extreme = moments.high if side > 0 else moments.low
    if column.present < FEWEST_ROWS:
        return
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
