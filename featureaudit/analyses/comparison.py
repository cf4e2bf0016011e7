"""The table beside a reference, column by column. The checks on references share it."""

import math
from collections import Counter
from collections.abc import Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featureaudit.analyses.arrivals import DIGEST, arrivals_of
from featureaudit.analyses.references import Reference
from featureaudit.analyses.timeline.calendar_parts import calendar_parts, spelt, spelt_parts
from featureaudit.analyses.timeline.column_signals import has_levels
from featureaudit.analyses.timeline.timeline import timeline_of
from featureaudit.errors import NotRun
from featureaudit.phrasing import counted
from featureaudit.result import ColumnProfile
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import Disclosure, digest
from featureaudit.scanning.scan import Scan
from featureaudit.stats import distances
from featureaudit.stats.chi_square import surely_related
from featureaudit.stats.units import UnitChange, unit_change

MOST_LEVELS = 20
FALSE_ALARMS = 0.002  # The chance that noise passes in any column.


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """What is known of one column in one table. Its labels and numbers have passed no gate."""

    rows: int
    absent: int  # Missing, or a placeholder.
    percentiles: np.ndarray
    levels: dict[str, int]
    omitted: int = 0  # The rows of the rare labels, which an audit does not store.

    @property
    def present(self) -> int:
        return self.rows - self.absent

    @classmethod
    def of_column(cls, column: Column, digests: dict[str, int]) -> "ColumnSummary":
        """A label with one of the `digests` goes by it, as it does in the audit that holds them."""
        values, rows = column.real
        levels: Counter[str] = Counter()
        if not column.ordered and column.distinct <= len(column.labels):
            for value, count in zip(values.tolist(), rows.tolist(), strict=True):
                label = column.labels[int(value)]
                levels[
                    DIGEST + digest(label) if digests and digest(label) in digests else label
                ] += count
        elif column.ordered and has_levels(column):
            levels.update(dict(zip(map(_key, values.tolist()), rows.tolist(), strict=True)))
        absent = column.missing + sum(column.placeholders.values())
        return cls(column.rows, absent, column.percentiles, dict(levels))

    @classmethod
    def of_profile(cls, profile: ColumnProfile, rows: int) -> "ColumnSummary":
        absent = profile.missing + profile.placeholders
        percentiles = np.array([] if None in profile.percentiles else profile.percentiles, float)
        levels = profile.levels | {DIGEST + key: n for key, n in profile.digests.items()}
        if not len(percentiles):
            omitted = rows - absent - sum(levels.values()) if levels else 0
            return cls(rows, absent, percentiles, levels, omitted)
        if profile.kind == "boolean" and levels and profile.mean is not None:
            true = round(profile.mean * (rows - absent))  # Files spell booleans in many ways.
            levels = {name: n for name, n in (("0", rows - absent - true), ("1", true)) if n}
        try:
            numbers = [float(name.replace(",", "")) for name in levels]
        except ValueError:  # Dates
            return cls(rows, absent, percentiles, {})
        if len(numbers) <= 2 and any(number % 1 for number in numbers):  # These were rounded.
            numbers = [min(percentiles[[0, -1]], key=lambda end: abs(end - n)) for n in numbers]
        return cls(
            rows, absent, percentiles, dict(zip(map(_key, numbers), levels.values(), strict=True))
        )


def _key(number: float) -> str:
    return f"{number + 0.0:.17g}"  # Every digit, and no minus zero.


@dataclass(frozen=True, eq=False)
class ColumnComparison:
    column: Column
    old: ColumnSummary
    new: ColumnSummary
    show: Disclosure  # The gate for the values of both tables.
    chance: float  # The p-value below which a difference counts.
    moves_on: bool = False  # An identifier, a date or a counter, whose values are bound to differ.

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

    def label(self, level: str) -> str | None:
        """A level of either table, if it may be shown."""
        if self.column.ordered:
            return next(iter(self.show.examples([float(level)])), None)
        rows = max(side.levels.get(level, 0) for side in (self.old, self.new))
        return level if self.show.allows_label(level, rows) and level[:1] != DIGEST else None

    @cached_property
    def bins(self) -> tuple[list[str | None], np.ndarray]:
        """Names, where they may be shown, and the rows of the reference and the table in each."""
        sides = self.old, self.new
        totals = np.array([side.present for side in sides])
        if self.by_level:
            both = sorted(self.old.levels.keys() | self.new.levels.keys())
            both.sort(key=lambda name: -sum(s.levels.get(name, 0) / s.present for s in sides))
            names = sorted(both, key=float) if self.column.ordered else both[:MOST_LEVELS]
            counts = np.array([[s.levels.get(name, 0) for name in names] for s in sides], float)
            labels = list(map(self.label, names))
            if len(both) > len(names):
                return [*labels, "(others)"], np.column_stack([counts, totals - counts.sum(axis=1)])
            return labels, counts
        edges = np.unique(np.sort(np.concatenate(self._grids))[20:-1:20])
        below = np.array([np.searchsorted(grid, edges, side="right") for grid in self._grids])
        counts = np.diff(below, prepend=0, append=100) / 100 * totals[:, None]
        if shown := self.show.examples(edges.tolist()):
            return [*(f"≤ {edge}" for edge in shown), f"> {shown[-1]}"], counts
        return [None] * counts.shape[1], counts

    @cached_property
    def _grids(self) -> list[np.ndarray]:
        """For each table, 100 values that each stand for one row in a hundred."""
        return [s.percentiles[:-1] / 2 + s.percentiles[1:] / 2 for s in (self.old, self.new)]

    @cached_property
    def ks(self) -> float | None:
        return distances.kolmogorov_smirnov(*self._grids) if self.column.ordered else None

    @cached_property
    def wasserstein(self) -> float | None:
        """In the reference's standard deviations."""
        if not self.column.ordered:
            return None
        old, new = (grid[1:-1] for grid in self._grids)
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
        if not surely_related(counts, self.chance):
            return 0.0
        largest = np.abs(distances.cohens_h(*distances.shares_of(counts))).max()
        return max(float(largest), 2 * float(distances.total_variation(*counts)))

    @property
    def _ks_noise(self) -> float:
        exposure = 1 / (self.old.present or 1) + 1 / (self.new.present or 1)
        return math.sqrt(math.log(2 / self.chance) / 2 * exposure) + 0.01


@dataclass(frozen=True, eq=False)
class Comparison:
    reference: Reference
    pairs: list[ColumnComparison]

    @property
    def name(self) -> str:
        return f"the {self.reference.role}"

    def covered(self, columns: Sized) -> str:
        """What a check measured, for the table of checks."""
        return f"Compared {counted(len(columns), 'column')} with {self.name}."

    @property
    def comparable(self) -> list[ColumnComparison]:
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
    pairs = []
    for profile in shared:
        column = scan.by_name[profile.name]
        if reference.scan:
            old = ColumnSummary.of_column(reference.scan.by_name[profile.name], {})
        else:
            old = ColumnSummary.of_profile(profile, reference.rows)
        new = ColumnSummary.of_column(column, {} if reference.scan else profile.digests)
        show = column.show.also_withholding(profile.withheld)
        pairs.append(ColumnComparison(column, old, new, show, FALSE_ALARMS / len(shared)))
    moving = moving_on(scan) | _dated(scan, pairs)
    pairs = [replace(pair, moves_on=pair.column in moving) for pair in pairs]
    if reference.watch:
        arrivals = arrivals_of(scan, reference.watch)
        if arrivals.supersedes(reference.ledger):
            pairs = []
        elif arrivals.across_a_weekend(reference.ledger):
            pairs = [
                pair for pair in pairs if pair.unit or (pair.old.present and not pair.new.present)
            ]
    return Comparison(reference, pairs)


@analysis
def moving_on(scan: Scan) -> set[Column]:
    """The columns whose values belong to one batch: identifiers, dates, counters and the like."""
    rows = scan.uniform(500)
    clocks = [scan.positions[rows], *([scan.time.values[rows]] if scan.time else [])]
    orders = [np.argsort(clock, kind="stable") for clock in clocks if np.ptp(clock) != 0]

    def counts_up(column: Column) -> bool:
        if not column.whole or column.distinct < max(0.9 * column.present, 10):
            return False
        return any((np.diff(column.values[rows][order]) >= 0).mean() > 0.98 for order in orders)

    moving = {c for c in scan.columns if c.kind in ("identifier", "text", "nested", "datetime")}
    moving |= {column for column in (scan.time, scan.group) if column}
    with suppress(NotRun):
        moving |= calendar_parts(timeline_of(scan), scan.features)
    return moving | set(filter(counts_up, scan.features))


def _dated(scan: Scan, pairs: list[ColumnComparison]) -> set[Column]:
    """The features that hold a part of each table's dates, as a month that is constant in each."""
    time = next((pair for pair in pairs if pair.column is scan.time), None)
    if not (time and scan.periods and scan.periods.clock.calendar and len(time.old.percentiles)):
        return set()
    old, new = (spelt_parts(scan.periods.clock(side.percentiles)) for side in (time.old, time.new))
    moved = [(before, now) for before, now in zip(old, new, strict=True) if before != now]
    features = (pair for pair in pairs if pair.column.role == "feature")
    return {p.column for p in features if (spelt(p.old.levels), spelt(p.new.levels)) in moved}
