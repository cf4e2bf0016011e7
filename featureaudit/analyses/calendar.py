"""The parts of a date that a model could use."""

import numpy as np
import polars as pl

from featureaudit.analyses.parts import filled_rows, tells
from featureaudit.scanning.column import Column
from featureaudit.scanning.encoding import Encoder
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.scan import Scan

# A part of the calendar means something once the dates span two of its cycles.
CYCLES = {"month": 700 * DAY, "weekday": 14 * DAY, "hour": 2 * DAY}


def date_part(dates: pl.Series, part: str) -> pl.Series:
    """`days` since 1970, or `month`, `weekday` (Monday is 1) or `hour`."""
    moments = dates.cast(pl.Datetime("us"))
    if part == "days":
        return pl.Series(Encoder()(moments) / DAY, nan_to_null=True)
    return getattr(moments.dt, part)().cast(pl.Int64)


def part_values(column: Column, rows: np.ndarray, part: str) -> np.ndarray:
    return Encoder()(date_part(column.cells[rows], part))


def telling_parts(scan: Scan, column: Column) -> list[str]:
    """Those that are related to the target or, with no target, vary; the longest cycle first."""
    if column.field.storage != "datetime" or len(column.real[0]) < 2:
        return []
    span, rows = column.percentiles[-1] - column.percentiles[0], filled_rows(scan, column)
    parts = {part: part_values(column, rows, part) for part in CYCLES if span >= CYCLES[part]}
    return [
        part
        for part, values in parts.items()
        if (tells(scan, rows, values) if scan.target else len(set(values)) > 1)
    ]
