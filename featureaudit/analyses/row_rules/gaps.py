"""A column that is filled exactly when another has certain values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.row_rules.candidate import MOST_BROKEN, Candidate
from featureaudit.phrasing import listed
from featureaudit.rules.conditions import identifier, literal
from featureaudit.rules.lookup import Lookup
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

SCREENED_ROWS = 2_000
MOST_COLUMNS = 200
MOST_LEVELS = 20
FEWEST_ROWS = 20  # Both with a value and without.
MOST_REMAINING = 0.25  # Of the gaps, or of the values if those are fewer.
SPARE_BITS = 10


@dataclass(frozen=True, eq=False)
class Gaps:
    """The column is missing where `cause` has one of the `empty` values, and filled elsewhere."""

    cause: Column
    empty: np.ndarray
    filled: np.ndarray
    exact: bool
    contradicted: bool  # It has values where it should have none; a gap too many is only a gap.

    @property
    def wording(self) -> str:
        """Where it is missing."""
        side, verb = min((self.empty, "is"), (self.filled, "is not"), key=lambda s: len(s[0]))
        shown = self.cause.show.examples(side)
        if len(shown) < len(side):
            return f"{self.cause.name} has certain values"
        return f"{self.cause.name} {verb} {listed(shown, 4, 'or')}"


@analysis
def gaps_of(scan: Scan) -> dict[Column, Gaps]:
    gapped = [c for c in scan.columns if min(c.missing, c.present) >= FEWEST_ROWS][:MOST_COLUMNS]
    causes = [c for c in scan.columns if 2 <= len(c.real[0]) <= MOST_LEVELS and c.counted_exactly]
    causes = [c for c in causes if c.field.storage != "datetime"][:MOST_COLUMNS]
    if not (gapped and causes):
        return {}
    rows = scan.uniform(SCREENED_ROWS)
    missing = np.array([np.isnan(column.raw[rows]) for column in gapped], np.float32)
    found: dict[Column, list[tuple[float, Gaps]]] = {}
    for cause in causes:
        levels = (cause.values[rows, None] == cause.real[0]).astype(np.float32)
        gaps, sizes = missing @ levels, levels.sum(axis=0)
        misses = np.minimum(gaps, sizes - gaps).sum(axis=1)
        baseline = np.minimum(gaps.sum(axis=1), (sizes - gaps).sum(axis=1))
        for place in np.flatnonzero(misses < 1.5 * MOST_REMAINING * baseline):
            if judged := _judged(scan, gapped[place], cause, len(gapped) * len(causes)):
                found.setdefault(gapped[place], []).append(judged)
    return {column: max(each, key=lambda pair: pair[0])[1] for column, each in found.items()}


def _judged(scan: Scan, column: Column, cause: Column, width: int) -> tuple[float, Gaps] | None:
    x, missing = cause.values[scan.uniform()], np.isnan(column.raw[scan.uniform()])
    rule = Lookup.of(x[~np.isnan(x)], missing[~np.isnan(x)])
    if rule.bits < np.log2(width) + SPARE_BITS or rule.remaining > MOST_REMAINING:
        return None
    # A level with many exceptions follows no rule: the column is optional there.
    optional = rule.misses > 3 * MOST_BROKEN * rule.sizes + 2
    if rule.misses.sum() > MOST_BROKEN * rule.rows or optional.any():
        return None
    empty, filled = rule.keys[rule.answers], rule.keys[~rule.answers]
    return rule.bits, Gaps(
        cause, empty, filled, rule.holding == rule.rows, rule.misses[rule.answers].any()
    )


def candidates(scan: Scan) -> Iterator[Candidate]:
    for column, gaps in gaps_of(scan).items():
        name, cause = identifier(column.name), gaps.cause
        empty, filled = (
            f"{identifier(cause.name)} IN ({', '.join(_sql(cause, value) for value in side)})"
            for side in (gaps.empty, gaps.filled)
        )
        yield Candidate(
            (column, cause),
            f"{column.name} is missing exactly where {gaps.wording}, except",
            telling=gaps.contradicted,
            sql=f"CASE WHEN {name} IS NULL THEN NOT {filled} ELSE NOT {empty} END",
            quotable=all(map(cause.show.allows, cause.real[0])),
            worth_counting=not (gaps.exact and scan.complete),
        )


def _sql(column: Column, value: float) -> str:
    if column.field.storage == "boolean":
        return "TRUE" if value else "FALSE"
    if column.ordered:
        return f"{value:.0f}" if column.field.storage == "integer" else repr(float(value))
    label = column.labels[int(value)]
    return label if column.field.storage in ("integer", "float") else literal(label)
