"""Rules that give one variable's level from another's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.checks.leakage.cut_rules import NEGLIGIBLE
from featureaudit.checks.leakage.inquiry import bits_of
from featureaudit.stats.chi_square import upper_tail


@dataclass(frozen=True, eq=False)
class LevelFit:
    """Each level (a row of the table) stands for its commonest class (a column)."""

    table: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray) -> "LevelFit":
        return cls(table[table.any(axis=1)][:, table.any(axis=0)])

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.table.sum(axis=1)

    @property
    def rows(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def misses(self) -> np.ndarray:
        return self.sizes - self.table.max(axis=1, initial=0)

    @property
    def holding(self) -> int:
        return self.rows - int(self.misses.sum())

    @cached_property
    def remaining(self) -> float:
        """Its errors, as a share of those made by always guessing the commonest class."""
        baseline = self.rows - self.table.sum(axis=0).max(initial=0)
        return self.misses.sum() / baseline if baseline else 1.0

    @property
    def bits(self) -> float:
        """The evidence for the rule, less the price of choosing a class for every level."""
        levels, classes = self.table.shape
        return bits_of(self.table) - levels * float(np.log2(classes))

    @property
    def one_to_one(self) -> bool:
        return len(self.table) == len(set(self.table.argmax(axis=1))) == self.table.shape[1]

    def holds(self, max_exceptions: float) -> bool:
        """Whether it is a rule, broken at most by a few rows that look like slips."""
        if self.remaining <= NEGLIGIBLE:
            return True
        few = self.misses.sum() <= max_exceptions * self.rows and self.remaining <= 0.3
        return bool(few and self._evenly_broken)

    @property
    def _evenly_broken(self) -> bool:
        """Slips fall on all of a class's levels alike; nature mixes only some of them."""
        verdicts = self.table.argmax(axis=1)
        rates = np.bincount(verdicts, self.misses) / np.maximum(
            np.bincount(verdicts, self.sizes), 1
        )
        expected = rates[verdicts] * self.sizes
        freedom = len(verdicts) - len(set(verdicts))
        broken = self.misses > 0
        statistic = 2 * (self.misses[broken] * np.log(self.misses[broken] / expected[broken])).sum()
        spread = broken.sum() >= min(self.misses.sum(), 2)
        return freedom == 0 or bool(spread and upper_tail(freedom, statistic) > 0.01)
