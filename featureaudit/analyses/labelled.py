"""What the leakage checks share: rows with a known target, and the guard against chance."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.rules.cuts import CutFit, fit_cuts
from featureaudit.scanning.column import Column
from featureaudit.scanning.rereading import Claim
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab

ROWS = 20_000
FEWEST_ROWS = 20
MOST_SINGLED_OUT = 3
# A pattern must be about this many bits less likely than the search was wide: 1 in 30,000.
SURPRISE = 15

Key = TypeVar("Key")


@dataclass(frozen=True, eq=False)
class Contrast:
    """The target's classes as they are, or one of them against the rest. It holds no data."""

    names: list[str]
    binning: Callable[[np.ndarray], np.ndarray]
    merged: np.ndarray  # The class of each of the target's bins, "missing" included.

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return self.merged[self.binning(y)]

    def table(self, group: Callable, size: int, y: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
        """Groups × classes, where `group(*arrays)` gives each row one of `size` groups."""
        return crosstab(group(*arrays), self(y), (size, len(self.names) + 1))[:, :-1]


@dataclass(frozen=True, eq=False)
class Labelled:
    scan: Scan
    target: Column
    rows: np.ndarray

    @classmethod
    def of(cls, scan: Scan, most: int = ROWS) -> "Labelled":
        rows = scan.labelled(most)
        if len(rows) < FEWEST_ROWS:
            raise NotRun(f"Fewer than {FEWEST_ROWS} rows have a target; chance could do anything.")
        return cls(scan, scan.need_target(), rows)

    @cached_property
    def y(self) -> np.ndarray:
        return self.target.values[self.rows]

    @cached_property
    def classes(self) -> np.ndarray:
        """The target's class, or its bin if it is a number."""
        return self.target.codes[self.rows].astype(np.intp)

    @property
    def positions(self) -> np.ndarray:
        return self.scan.positions[self.rows].astype(float)

    @property
    def in_file_order(self) -> "Labelled":
        return Labelled(self.scan, self.target, self.rows[np.argsort(self.positions)])

    @property
    def sampled(self) -> bool:
        return len(self.rows) + self.target.infinite < self.target.bin_rows[:-1].sum()

    @property
    def class_count(self) -> int:
        return self.target.size - 1

    @cached_property
    def commonest(self) -> list[int]:
        """The classes that occur, commonest first."""
        sizes = np.bincount(self.classes)
        return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """All the classes, each common one against the rest, and the two commonest alone."""
        names, binning = self.target.bin_names[:-1], self.target.plan.binning
        bins = np.arange(self.target.size)
        found = [Contrast(names, binning, bins)]
        if len(names) > 2:
            commonest = self.commonest[:MOST_SINGLED_OUT]
            for one in commonest:
                merged = np.append(bins[:-1] == one, 2)
                found.append(Contrast([f"not {names[one]}", names[one]], binning, merged))
            # The rest may be outcomes that are still open, or were cut short.
            merged, pair = np.full(len(bins), 2), commonest[:2]
            merged[pair] = range(len(pair))
            found.append(Contrast([names[one] for one in pair], binning, merged))
        return found

    @property
    def numbers(self) -> list[Column]:
        return [column for column in self.scan.candidates if column.kind in ("numeric", "boolean")]

    def values(self, column: Column) -> np.ndarray:
        return column.values[self.rows]

    def matrix(self, columns: Iterable[Column]) -> np.ndarray:
        return np.column_stack([self.values(column) for column in columns])

    def cuts(self, numbers: np.ndarray, contrast: Contrast) -> CutFit | None:
        """The best cuts of the numbers, which are those of all its rows or of the first ones."""
        classes = contrast(self.y[: len(numbers)])
        rows = classes < len(contrast.names)
        return fit_cuts(numbers[rows], classes[rows])

    def counted(self, claims: Mapping[Key, Claim]) -> dict[Key, np.ndarray]:
        """On every row of the table, in one pass."""
        return dict(zip(claims, self.scan.table.count_each([*claims.values()]), strict=True))

    def need_numeric_target(self) -> None:
        if not self.target.ordered or self.scan.task == "binary":
            raise NotRun("It applies to a numeric target.")

    def beyond_chance(self, bits: float, tries: float = 1) -> bool:
        """Whether `bits` of evidence survive `tries` looks at each of the features."""
        return bits >= np.log2(max(len(self.scan.features), 1) * tries) + SURPRISE


def most_telling(columns: Iterable[Column], most: int | None = None) -> list[Column]:
    return sorted(columns, key=lambda column: column.share_explained, reverse=True)[:most]
