"""The table beside a reference, column by column. The checks on references share it."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.analyses.references import Reference
from featureaudit.analyses.timeline.calendar_parts import named_like_a_part
from featureaudit.analyses.timeline.watches import has_levels
from featureaudit.errors import NotRun
from featureaudit.phrasing import counted
from featureaudit.result import ColumnProfile
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats import distances
from featureaudit.stats.information import mutual_information
from featureaudit.stats.units import UnitChange, unit_change

ROLES = {
    "reference": "the reference",
    "earlier extract": "the earlier extract",
    "previous run": "the previous run",
    "baseline": "the baseline",
}
MOST_LEVELS = 20
FALSE_ALARMS = 0.002  # The chance that noise passes in any column.


@dataclass(frozen=True, eq=False)
class Side:
    """What is known of one column in one table. Its values may be private: show them with care."""

    rows: int
    absent: int  # Missing, or a placeholder.
    percentiles: np.ndarray
    levels: dict[str, int]
    hidden: bool

    @property
    def present(self) -> int:
        return self.rows - self.absent

    @classmethod
    def of_column(cls, column: Column) -> "Side":
        values, rows = column.real
        levels = {}
        if not column.ordered and column.distinct <= len(column.labels):
            levels = {column.labels[int(v)]: n for v, n in zip(values, rows.tolist(), strict=True)}
        elif column.ordered and has_levels(column):
            levels = {f"{v:g}": n for v, n in zip(values, rows.tolist(), strict=True)}
        absent = column.missing + sum(column.placeholders.values())
        return cls(column.rows, absent, column.percentiles, levels, (not column.show.values))

    @classmethod
    def of_profile(cls, profile: ColumnProfile, rows: int) -> "Side":
        absent, levels = profile.missing + profile.placeholders, profile.levels
        percentiles = np.array([] if None in profile.percentiles else profile.percentiles, float)
        if profile.kind == "boolean" and levels and profile.mean is not None:
            true = round(profile.mean * (rows - absent))  # Files spell booleans in many ways.
            levels = {name: n for name, n in (("0", rows - absent - true), ("1", true)) if n}
        elif len(percentiles):
            levels = _renumbered(levels)
        return cls(rows, absent, percentiles, levels, profile.hidden)


def _renumbered(levels: dict[str, int]) -> dict[str, int]:
    try:
        return {f"{float(name.replace(',', '')):g}": rows for name, rows in levels.items()}
    except ValueError:  # Dates
        return {}


@dataclass(frozen=True, eq=False)
class Pair:
    column: Column
    old: Side
    new: Side
    penalty: float  # Minus the logarithm of the chance at which a difference counts.
    moves_on: bool  # An identifier, a date or a counter, whose values are bound to differ.

    @property
    def hidden(self) -> bool:
        return self.old.hidden or self.new.hidden

    @property
    def by_level(self) -> bool:
        return bool(self.old.levels and self.new.levels) and not self.unit

    @property
    def comparable(self) -> bool:
        if self.moves_on or bool(len(self.old.percentiles)) != self.column.ordered:
            return False
        return bool(len(self.new.percentiles)) or self.by_level

    @cached_property
    def unit(self) -> UnitChange | None:
        rows = min(self.old.present, self.new.present)
        if not (len(self.old.percentiles) and len(self.new.percentiles)) or rows < 8:
            return None
        ks = distances.kolmogorov_smirnov(self.old.percentiles, self.new.percentiles)
        if self.moves_on or ks < max(self._ks_noise, 0.1):
            return None
        return unit_change(self.old.percentiles, self.new.percentiles, rows)

    @cached_property
    def bins(self) -> tuple[list[str], np.ndarray]:
        """Names, and the rows of the reference and of the table in each."""
        if self.by_level:
            sides = self.old.levels, self.new.levels
            totals = [sum(side.values()) for side in sides]
            both = sorted(sides[0].keys() | sides[1].keys())
            both.sort(
                key=lambda name: (
                    -sum(s.get(name, 0) / t for s, t in zip(sides, totals, strict=True))
                )
            )
            names = sorted(both, key=float) if self.column.ordered else both[:MOST_LEVELS]
            counts = np.array([[side.get(name, 0) for name in names] for side in sides], float)
            names = [self.label(name) for name in names]
            if len(both) > len(names):
                return [*names, "(others)"], np.column_stack([counts, totals - counts.sum(axis=1)])
            return names, counts
        grids = [_grid(side.percentiles) for side in (self.old, self.new)]
        edges = np.unique(np.sort(np.concatenate(grids))[20:-1:20])
        below = np.array([np.searchsorted(grid, edges, side="right") for grid in grids])
        shares = np.diff(below, prepend=0, append=100) / 100
        shown = [self.column.show(edge) for edge in edges.tolist()]
        names = [*(f"≤ {edge}" for edge in shown), f"> {shown[-1]}"]
        return names, shares * np.array([[self.old.present], [self.new.present]])

    def label(self, level: str) -> str:
        return self.column.show(float(level)) if self.column.ordered else level

    @cached_property
    def ks(self) -> float | None:
        if not self.column.ordered:
            return None
        return distances.kolmogorov_smirnov(
            _grid(self.old.percentiles), _grid(self.new.percentiles)
        )

    @cached_property
    def wasserstein(self) -> float | None:
        """In the reference's standard deviations."""
        if not self.column.ordered:
            return None
        old, new = (_grid(side.percentiles)[1:-1] for side in (self.old, self.new))
        size = float(np.abs(old).max()) or 1.0
        spread = float((old / size).std())
        return distances.wasserstein(old / size, new / size) / spread if spread else None

    @cached_property
    def shift(self) -> float:
        """On a scale like that of standard deviations; 0 if it could be chance."""
        if not self.by_level:
            assert self.ks is not None
            return 2.5 * self.ks if self.ks >= self._ks_noise else 0.0
        counts = self.bins[1]
        if not self.column.ordered:  # Categories that came or went are reported as such.
            counts = counts[:, counts.all(axis=0)]
        if not differ(counts, self.penalty):
            return 0.0
        largest = np.abs(distances.cohens_h(*distances.shares_of(counts))).max()
        return max(float(largest), 2 * float(distances.total_variation(*counts)))

    @property
    def _ks_noise(self) -> float:
        exposure = 1 / (self.old.present or 1) + 1 / (self.new.present or 1)
        return float(np.sqrt((self.penalty + np.log(2)) / 2 * exposure)) + 0.01


def _grid(percentiles: np.ndarray) -> np.ndarray:
    """100 values that each stand for one row in a hundred."""
    return percentiles[:-1] / 2 + percentiles[1:] / 2


def differ(counts: np.ndarray, penalty: float) -> bool:
    """Whether two rows of counts differ beyond chance (a G-test, by the Laurent–Massart bound)."""
    freedom = int(np.count_nonzero(counts.sum(axis=0))) - 1
    bound = freedom + 2 * np.sqrt(max(freedom - 1, 0) * penalty) + 2 * penalty
    return bool(2 * np.log(2) * counts.sum() * mutual_information(counts) >= bound)


@dataclass(frozen=True, eq=False)
class Comparison:
    reference: Reference
    pairs: list[Pair]

    @property
    def name(self) -> str:
        return ROLES[self.reference.role]

    def covered(self, columns: Sized) -> str:
        """What a check measured, for the table of checks."""
        return f"Compared {counted(len(columns), 'column')} with {self.name}."

    @property
    def comparable(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.comparable]

    @property
    def withheld(self) -> list[str]:
        """The columns whose values an earlier audit did not keep."""
        unknown = (p for p in self.pairs if not (p.moves_on or p.comparable) and p.old.present)
        return [p.column.name for p in unknown if not (p.old.levels or len(p.old.percentiles))]


def comparisons_of(scan: Scan, references: Sequence[Reference]) -> list[Comparison]:
    if not references:
        raise NotRun("No reference was given.")
    return [_compare(scan, reference) for reference in references]


@analysis
def _compare(scan: Scan, reference: Reference) -> Comparison:
    shared = [profile for profile in reference.profiles if profile.name in scan.by_name]
    penalty = float(np.log(max(len(shared), 1) / FALSE_ALARMS))
    moving = _moving_on(scan, [scan.by_name[profile.name] for profile in shared])
    pairs = []
    for profile in shared:
        column = scan.by_name[profile.name]
        if reference.scan:
            old = Side.of_column(reference.scan.by_name[profile.name])
        else:
            old = Side.of_profile(profile, reference.rows)
        pairs.append(Pair(column, old, Side.of_column(column), penalty, column in moving))
    return Comparison(reference, pairs)


def _moving_on(scan: Scan, columns: Sequence[Column]) -> set[Column]:
    rows = scan.uniform(500)
    clocks = [scan.positions[rows], *([scan.time.values[rows]] if scan.time else [])]
    orders = [np.argsort(clock, kind="stable") for clock in clocks if np.ptp(clock) != 0]

    def counts_up(column: Column) -> bool:
        if not column.whole or column.distinct < max(0.9 * column.present, 10):
            return False
        return any((np.diff(column.values[rows][order]) >= 0).mean() > 0.98 for order in orders)

    return {
        column
        for column in columns
        if ((column.show.private and column.kind != "categorical") or column.role == "group")
        or column is scan.time
        or column.kind == "datetime"
        or (column.role == "feature" and (named_like_a_part(column) or counts_up(column)))
    }
