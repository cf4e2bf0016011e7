"""What the leakage checks share: rows with a known target, and the guard against chance."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.errors import NotRun
from featureaudit.scanning.binning import Binning
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

ROWS = 20_000
FEWEST_ROWS = 20
MOST_SINGLED_OUT = 3
# A pattern must be about this many bits less likely than the search was wide: 1 in 30,000.
SURPRISE = 15


@dataclass(frozen=True, eq=False)
class Contrast:
    """The target's classes as they are, or one of them against the rest. It holds no data."""

    names: list[str]
    binning: Binning
    merged: np.ndarray  # The class of each of the target's bins, "missing" included.

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return self.merged[self.binning(y)]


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
    def sampled(self) -> bool:
        return len(self.rows) + self.target.infinite < self.target.bin_rows[:-1].sum()

    @property
    def class_count(self) -> int:
        return self.target.size - 1

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """All the classes, each common one against the rest, and the two commonest alone."""
        names, binning = self.target.bin_names[:-1], self.target.plan.binning
        bins = np.arange(self.target.size)
        found = [Contrast(names, binning, bins)]
        sizes = np.bincount(self.classes, minlength=len(names))
        for one in np.argsort(-sizes, kind="stable")[: MOST_SINGLED_OUT * (len(names) > 2)]:
            merged = np.append(bins[:-1] == one, 2)
            found.append(Contrast([f"not {names[one]}", names[one]], binning, merged))
        if len(names) > 2:  # The rest may be outcomes that are still open, or were cut short.
            first, second = np.argsort(-sizes, kind="stable")[:2]
            merged = np.where(bins == first, 0, np.where(bins == second, 1, 2))
            found.append(Contrast([names[first], names[second]], binning, merged))
        return found

    @property
    def numbers(self) -> list[Column]:
        return [column for column in self.scan.candidates if column.kind in ("numeric", "boolean")]

    def values(self, column: Column) -> np.ndarray:
        return column.values[self.rows]

    def need_classes(self) -> None:
        if not self.scan.classifies:
            raise NotRun("It applies to a target of classes.")

    def need_numeric_target(self) -> None:
        if not self.target.ordered or self.scan.task == "binary":
            raise NotRun("It applies to a numeric target.")

    def beyond_chance(self, bits: float, tries: float = 1) -> bool:
        """Whether `bits` of evidence survive `tries` looks at each of the features."""
        return bits >= np.log2(max(len(self.scan.features), 1) * tries) + SURPRISE


def most_telling(columns: Iterable[Column], most: int) -> list[Column]:
    return sorted(columns, key=lambda column: column.share_explained, reverse=True)[:most]
