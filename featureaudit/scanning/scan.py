"""What the two passes know of a table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from featureaudit.errors import NotRun
from featureaudit.result import Task
from featureaudit.scanning.column import Column
from featureaudit.scanning.late_labels import LateLabels
from featureaudit.scanning.periods import Periods
from featureaudit.scanning.rereading import Rereader
from featureaudit.scanning.sampling import ROWS_PER_CLASS


@dataclass(frozen=True, eq=False)
class Scan:
    """Counts of every row, and a sample.

    The sample's rows stand in random order: first the uniform draw, then any extra rows of rare
    classes. Index a column's `values` or `codes` with `uniform()` or `labelled()`.
    """

    table: Rereader
    columns: tuple[Column, ...]
    target: Column | None
    task: Task | None
    late: LateLabels | None  # The newest rows, whose target counts as unknown.
    time: Column | None  # Given or, if its role is still "feature", inferred.
    periods: Periods | None
    group: Column | None
    segment: Column | None
    positions: np.ndarray  # Where each row of the sample stands in the table.
    drawn: int  # The rows of the uniform draw.
    row_hashes: pl.DataFrame  # See `row_hashes.py`; identifiers are left out of `features`.
    hash_share: float
    positive: int | None = None  # The target's bin that the user named as the class of interest.
    aside: frozenset[Column] = frozenset()  # Features that this view leaves out of searches.

    @property
    def rows(self) -> int:
        return self.columns[0].rows

    @property
    def complete(self) -> bool:
        """Whether the sample is the whole table."""
        return self.drawn == self.rows

    @cached_property
    def features(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role == "feature")

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def weight(self) -> Column | None:
        return next((column for column in self.columns if column.role == "weight"), None)

    @property
    def classifies(self) -> bool:
        """Whether the target's `codes` are classes."""
        return self.task in ("binary", "multiclass")

    @property
    def classes(self) -> list[int]:
        """The target's bins that hold a class, with the `positive` one last."""
        held = self.need_target().bin_rows[:-1].nonzero()[0].tolist() if self.classifies else []
        return sorted(held, key=lambda code: code == self.positive)

    def need_target(self) -> Column:
        if self.target is None:
            raise NotRun("No target was given.")
        return self.target

    def uniform(self, most: int | None = None) -> slice:
        """A simple random sample of the table."""
        return slice(min(most or self.drawn, self.drawn))

    def labelled(self, most: int | None = None) -> np.ndarray:
        """About `most` sample rows with a known target; rare classes get more than their share."""
        target = self.need_target()
        known = np.flatnonzero(~np.isnan(target.values))
        if most is None or len(known) <= most:
            return known
        if not self.classifies:
            return known[:most]
        codes = target.codes[known]
        order = np.argsort(codes, kind="stable")
        place_in_class = np.empty(len(known), int)
        place_in_class[order] = np.arange(len(known)) - np.searchsorted(codes[order], codes[order])
        each = min(ROWS_PER_CLASS, most // (2 * (target.size - 1)))
        return known[(np.arange(len(known)) < most) | (place_in_class < each)]

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Weights, with a mean of 1, that give `labelled` rows the table's class shares."""
        if not self.classifies:
            return np.ones(len(rows))
        target = self.need_target()
        codes = target.codes[rows]
        weights = target.bin_rows[codes] / np.bincount(codes)[codes]
        return weights / weights.mean()

    def setting_aside(self, names: Iterable[str]) -> "Scan":
        """A view of the same counts and sample, with analyses of its own."""
        return replace(self, aside=frozenset(self.by_name[name] for name in names))

    @cached_property
    def candidates(self) -> tuple[Column, ...]:
        """The features that vary, and are not set aside."""
        return tuple(c for c in self.features if c.varies and c not in self.aside)

    @cached_property
    def usable(self) -> tuple[Column, ...]:
        """The candidates of a kind that a model can take."""
        return tuple(c for c in self.candidates if c.kind not in ("identifier", "text", "nested"))
