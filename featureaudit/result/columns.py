"""The profile of a column, and its relation to the target."""

from typing import Literal

from featureaudit.config.settings import Kind
from featureaudit.result.base import Basis, Figure, Record

Role = Literal["feature", "target", "time", "group", "key", "weight"]


class Distribution(Record, frozen=True, kw_only=True):
    """Rows per equal-width bin, or per level (in order, or commonest first), less the missing."""

    labels: tuple[str, ...]
    counts: tuple[int, ...]
    ordered: bool  # True for numbers, dates and labels on a scale.
    basis: Basis = "exact"


class Box(Record, frozen=True, kw_only=True):
    """Quartiles, with whiskers at the 5th and 95th percentiles."""

    label: str
    rows: int
    low: Figure
    q1: Figure
    median: Figure
    q3: Figure
    high: Figure
    mean: Figure


class Densities(Record, frozen=True, kw_only=True):
    """One curve per box of the relation, on an even grid from `low` to `high`."""

    low: float
    high: float
    curves: tuple[tuple[Figure, ...], ...]


class BinningTable(Record, frozen=True, kw_only=True):
    """A feature against `Target.event`. Neighbouring bins may be joined, to be monotone."""

    bins: tuple[str, ...]
    rows: tuple[int, ...]
    events: tuple[int, ...]
    woe: tuple[float, ...]  # ln(share of the non-events / share of the events)
    iv: tuple[float, ...]  # Their sum is the feature's information value.
    trend: str = ""  # Of the event rate, if the bins have an order.


class Relation(Record, frozen=True, kw_only=True):
    """The data of a feature's target plots, over the rows whose target is known."""

    bins: tuple[str, ...]  # "missing" comes last, where there is any.
    rows: tuple[int, ...]
    reading: str
    # For classes: rows per bin, then per class in the order of `Target.classes`.
    counts: tuple[tuple[int, ...], ...] = ()
    # For classes, the feature in each class; for a numeric target, the target in each bin
    # (its percentile rank, from 0 to 100, if the target is hidden).
    boxes: tuple[Box, ...] = ()
    densities: Densities | None = None
    boxes_sampled: bool = False  # Covers the densities too; counts are always exact.
    fewer_bins: int | None = None  # Offered when the plot is mostly noise.
    binning: BinningTable | None = None  # With two classes, or one that holds most rows.


class ColumnProfile(Record, frozen=True, kw_only=True):
    """Figures leave out placeholders and infinities. Dates are in seconds since 1970."""

    name: str
    kind: Kind
    role: Role = "feature"
    missing: int
    distinct: int
    distinct_basis: Basis = "exact"
    placeholders: int = 0
    zeros: int = 0
    infinite: int = 0
    hidden: bool = False  # Its values are withheld: private, or the audit is redacted.
    withheld: str = ""  # What it seems to hold, if that is why.
    mean: Figure = None
    std: Figure = None
    skewness: Figure = None
    kurtosis: Figure = None  # Excess kurtosis.
    percentiles: tuple[Figure, ...] = ()  # 101 of them: [0] is the minimum, [50] the median.
    percentiles_basis: Basis = "exact"
    levels: dict[str, int] = {}  # Rows per value, commonest first, if there are at most 500.
    # The same by digest, for labels that may not be shown. Rare labels are in neither.
    digests: dict[str, int] = {}
    distribution: Distribution | None = None
    relation: Relation | None = None
