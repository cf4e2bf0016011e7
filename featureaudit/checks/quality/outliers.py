"""Extreme outliers.

Finds: A few values that lie at least `ratio` times as far from the median as all the others, across
a gap that the column's own tail does not explain. A long but unbroken tail is left alone.

Why: They are often a slip of unit or of typing, and one of them can decide a mean, a scale or a
least-squares fit.

Wrong when: The value is real, such as the one very large customer.

Do: Check the rows at their source. Correct them, or cap the column at the last ordinary value.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import live, names, propose, subject, table
from featureaudit.phrasing import counted
from featureaudit.result import Finding, Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.tails import fences

ORDER = 30
FEWEST_LEVELS = 10
OVERWHELMING = 50  # Times the width of all the other values.


@dataclass(frozen=True)
class Outliers:
    column: Column
    low: float  # The bounds of the other values.
    high: float
    rows: int

    @property
    def farthest(self) -> float:
        least, most = self.column.percentiles[[0, -1]].tolist()
        return most if most - self.high >= self.low - least else least

    @property
    def widths(self) -> float:
        beyond = max(self.farthest - self.high, self.low - self.farthest)
        return beyond / (self.high - self.low)

    @property
    def text(self) -> str:
        show = self.column.show
        if self.column.hidden:
            return f"{counted(self.rows, 'value')} far beyond all the others"
        return (
            f"{counted(self.rows, 'value')} as far out as {show(self.farthest)}, while the others "
            f"run from {show(self.low)} to {show(self.high)}"
        )


def run(evidence: Evidence, *, ratio: float = 3.0) -> Outcome:
    columns = [
        column
        for column in live(evidence)
        if column.kind in ("numeric", "datetime") and len(column.real[0]) >= FEWEST_LEVELS
    ]
    # The more columns, the wider the widest gap that chance gives.
    leeway = np.log(max(len(columns) / 20, 1))
    bounds = {c: pair for c in columns if (pair := _bounds(c, evidence, ratio, leeway))}
    counts = evidence.count(list(bounds), partial(_beyond, list(bounds.values()))) if bounds else ()
    found = [Outliers(c, *bounds[c], int(rows)) for c, rows in zip(bounds, counts, strict=True)]
    if found:
        yield _finding(sorted(found, key=lambda outliers: -outliers.widths))
    yield f"{counted(len(found), 'column')} of {len(columns):,} with extreme outliers."


def _bounds(
    column: Column, evidence: Evidence, ratio: float, leeway: float
) -> tuple[float, float] | None:
    least, low, middle, high, most = column.percentiles[[0, 10, 50, 90, 100]].tolist()
    if most - middle <= ratio * (high - middle) and middle - least <= ratio * (middle - low):
        return None
    values, rows = column.real
    if not column.counted_exactly:
        # The extremes are of every row, and so lie further out than a sample's would.
        values, rows = np.concatenate([[least], values, [most]]), np.pad(rows, 1)
        rows[[0, -1]] = least < values[1], most > values[-2]
        leeway += np.log(evidence.rows / evidence.drawn)
    low, high = fences(values, rows, ratio, leeway)
    if (low, high) == (least, most) or low == high:
        return None
    if not column.counted_exactly:  # Leave room for the ordinary rows that the sample lacks.
        low, high = max(2 * low - middle, least), min(2 * high - middle, most)
    return low, high


def _beyond(bounds: list[tuple[float, float]], *arrays: np.ndarray) -> list[int]:
    return [
        int(((a < low) | (a > high)).sum()) for (low, high), a in zip(bounds, arrays, strict=True)
    ]


def _finding(found: list[Outliers]) -> Finding:
    worst, columns = found[0], [outliers.column for outliers in found]
    message = f"{worst.column.name} has {worst.text}."
    if found[1:]:
        message = f"{subject(columns, 'has', 'have')} extreme outliers. {message}"
    return Finding(
        severity="medium" if worst.widths >= OVERWHELMING else "low",
        columns=names(columns),
        message=message,
        remedy="Check those rows at their source. Correct them, or cap the values.",
        tables=table("Outliers", ("Column", "Outliers"), [(o.column.name, o.text) for o in found]),
        size=max(outliers.rows for outliers in found) / worst.column.rows,
        proposals=tuple(map(_proposal, found)),
    )


def _proposal(outliers: Outliers) -> Proposal:
    column, reason = outliers.column, f"It has {outliers.text}."
    if column.role != "feature" or column.kind == "datetime":
        return propose(column, "review", reason)
    caps = () if column.hidden else (outliers.low, outliers.high)
    return propose(column, "transform", reason, Step(operation="cap-outliers", numbers=caps))
