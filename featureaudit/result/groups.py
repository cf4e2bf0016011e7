"""The table cut into groups of rows: by period, and by each protected column."""

from featureaudit.result.base import Figure, Record
from featureaudit.result.ranking import Score


class Stability(Record, frozen=True, kw_only=True):
    """Periods of the time column. Rows without a time are left out."""

    unit: str  # Such as "month".
    step: int  # The units in a period.
    periods: tuple[str, ...]  # Where each starts.
    rows: tuple[int, ...]
    outcomes: tuple[Figure, ...]  # As `Subgroup.outcome`; empty without a target.
    psi: dict[str, tuple[Figure, ...]]  # By feature: each period against the whole table.


class Subgroup(Record, frozen=True, kw_only=True):
    """A figure is None where the rows are too few."""

    label: str
    rows: int
    missing: Figure  # The share of the other kept features' cells, in the sample.
    # The rate of `Target.event`; or a numeric target's mean (of its percentile, if it is hidden).
    outcome: Figure
    score: Score | None  # Of the one model that all the groups share.


class Protected(Record, frozen=True, kw_only=True):
    column: str
    groups: tuple[Subgroup, ...]
