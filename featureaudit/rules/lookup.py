"""Rules that give one variable's level from another's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.rules.cuts import NEGLIGIBLE
from featureaudit.stats.chi_square import upper_tail
from featureaudit.stats.information import entropy


@dataclass(frozen=True, eq=False)
class Lookup:
    """Each of the sorted `keys` stands for its commonest answer."""

    keys: np.ndarray
    answers: np.ndarray
    sizes: np.ndarray  # The rows of each key.
    misses: np.ndarray  # Those of them with another answer.
    totals: np.ndarray  # The rows of each answer that occurs.
    shared_bits: float  # The mutual information of keys and answers.

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> "Lookup":
        (keys, by_key), (answers, by_answer) = (np.unique(v, return_inverse=True) for v in (x, y))
        cells, by_cell = np.unique(by_key * len(answers) + by_answer, return_inverse=True)
        sizes, totals, rows = (np.bincount(by, weights) for by in (by_key, by_answer, by_cell))
        order = np.argsort(-rows, kind="stable")
        best = order[np.unique(cells[order] // len(answers), return_index=True)[1]]
        shared = entropy(sizes) + entropy(totals) - entropy(rows)
        chosen = answers[cells[best] % len(answers)]
        return cls(keys, chosen, sizes, sizes - rows[best], totals, shared)

    @classmethod
    def of_table(cls, table: np.ndarray) -> "Lookup":
        """From the rows of a count table to its columns."""
        keys, answers = np.nonzero(table)
        return cls.of(keys, answers, table[keys, answers])

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The rows that break it. A key that was never seen breaks nothing."""
        places = np.minimum(np.searchsorted(self.keys, x), len(self.keys) - 1)
        differs = (self.keys[places] == x) & (self.answers[places] != y)
        return differs | (np.isnan(x) != np.isnan(y))

    @property
    def rows(self) -> int:
        return int(self.sizes.sum())

    @property
    def holding(self) -> int:
        return self.rows - int(self.misses.sum())

    @cached_property
    def remaining(self) -> float:
        """Its errors, as a share of those made by always guessing the commonest answer."""
        baseline = self.rows - self.totals.max(initial=0)
        return self.misses.sum() / baseline if baseline else 1.0

    @property
    def bits(self) -> float:
        """The evidence for the rule, less the price of choosing an answer for every key."""
        return self.shared_bits * self.rows - len(self.keys) * float(np.log2(len(self.totals) or 1))

    @property
    def one_to_one(self) -> bool:
        return len(self.keys) == len(set(self.answers)) == len(self.totals)

    def holds(self, max_exceptions: float) -> bool:
        """Whether it is a rule, broken at most by a few rows that look like data errors."""
        if self.remaining <= NEGLIGIBLE:
            return True
        few = self.misses.sum() <= max_exceptions * self.rows
        return bool(few and self._evenly_broken)

    @property
    def _evenly_broken(self) -> bool:
        """Errors fall on all of an answer's keys alike; nature mixes only some of them."""
        answers, given = np.unique(self.answers, return_inverse=True)
        rates = np.bincount(given, self.misses) / np.bincount(given, self.sizes)
        expected, freedom = rates[given] * self.sizes, len(given) - len(answers)
        broken = self.misses > 0
        statistic = 2 * (self.misses[broken] * np.log(self.misses[broken] / expected[broken])).sum()
        spread = broken.sum() >= min(self.misses.sum(), 2)
        return freedom == 0 or bool(spread and upper_tail(freedom, statistic) > 0.01)
