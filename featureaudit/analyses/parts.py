"""Whether the parts of a value, such as a date's month or the 120 of 120/80, are worth having."""

import numpy as np
import polars as pl

from featureaudit.result import Proposal, Step
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import surely_related
from featureaudit.stats.counts import crosstab, dense_codes

ROWS = 10_000
BINS = 10
SEPARATORS = ("/", "|", ";", ":", "_", " x ", "-")
MOST_PARTS = 4
MOST_PART_LEVELS = 50


def filled_rows(scan: Scan, column: Column) -> np.ndarray:
    rows = scan.labelled(ROWS) if scan.target else np.arange(scan.uniform(ROWS).stop)
    return rows[~np.isnan(column.values[rows])]


def tells(scan: Scan, rows: np.ndarray, values: np.ndarray) -> bool:
    """Whether these values, of these labelled rows, are related to the target."""
    target = scan.need_target()
    codes, levels = dense_codes(values)
    if levels > MOST_PART_LEVELS:
        codes, levels = codes * BINS // levels, BINS
    return surely_related(crosstab(codes, target.codes[rows], (levels, target.size)))


@analysis
def compound_split(scan: Scan, column: Column) -> Proposal | None:
    """For a category of many levels such as 120/80 or B/12/left, whose parts are far simpler."""
    if column.kind != "categorical" or column.ordered or column.distinct < 30 or column.mixed:
        return None
    if not any(separator in label for label in column.labels[:3] for separator in SEPARATORS):
        return None
    rows = filled_rows(scan, column)
    cells = column.cells[rows].cast(pl.String)
    for separator in SEPARATORS if len(cells) else ():
        if parts := _simpler_parts(cells, separator):
            break
    else:
        return None
    if scan.target and not any(tells(scan, rows, part.rank("dense").to_numpy()) for part in parts):
        return None
    sorts = ("label" if part.dtype == pl.String else "number" for part in parts)
    step = Step(operation="split-compound", labels=(separator, *sorts))
    reason = f"Its {column.distinct:,} levels are made of {len(parts)} simpler parts."
    return Proposal(column=column.name, action="transform", reason=reason, step=step)


def _simpler_parts(cells: pl.Series, separator: str) -> list[pl.Series]:
    counts = cells.str.count_matches(separator, literal=True).to_numpy()
    usual = int(np.median(counts))
    if not 0 < usual < MOST_PARTS or np.mean(counts == usual) < 0.98:
        return []
    parts = []
    for piece in cells.str.splitn(separator, usual + 1).struct.unnest():
        numbers = piece.str.strip_chars().cast(pl.Float64, strict=False)
        parts.append(numbers if numbers.null_count() == piece.null_count() else piece)
    few = min(MOST_PART_LEVELS, cells.n_unique() / 2)
    simple = all(part.dtype != pl.String or part.n_unique() <= few for part in parts)
    return parts if simple and sum(part.n_unique() > 1 for part in parts) > 1 else []
