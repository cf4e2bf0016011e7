"""Rules that give a class by cutting a number, and the marks that tell a derived class.

Where nature separates classes, the rows that break the rule crowd round the cut. Where someone
computed the class from the number, the cut is clean, and any exceptions lie anywhere.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from featureaudit.stats.counts import average_ranks, crosstab
from featureaudit.stats.information import bits_of

MOST_CLASSES = 30
NEGLIGIBLE = 0.005  # Of the errors that guessing the commonest class would make.


@dataclass(frozen=True)
class CutRule:
    cuts: np.ndarray  # Right-closed, and ascending.
    classes: np.ndarray  # The class of each stretch between them.

    def stretch(self, numbers: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cuts, numbers)

    def table(self, numbers: np.ndarray, classes: np.ndarray, size: int) -> np.ndarray:
        """Stretches × classes, over the rows that have both."""
        known = ~np.isnan(numbers) & (classes < size)
        return crosstab(self.stretch(numbers[known]), classes[known], (len(self.classes), size))

    def holding(self, table: np.ndarray) -> int:
        return int(table[np.arange(len(self.classes)), self.classes].sum())

    def stretch_names(self, show: Callable[[float], str]) -> list[str]:
        cuts = [show(cut) for cut in self.cuts]
        inner = (f"{low} to {high}" for low, high in pairwise(cuts))
        return [f"≤ {cuts[0]}", *inner, f"> {cuts[-1]}"]

    def wording(
        self, outcome: str, names: Sequence[str], subject: str, show: Callable[[float], str]
    ) -> str:
        if len(self.cuts) == 1:
            cut = show(self.cuts[0])
            return f"{outcome} is {names[self.classes[1]]} exactly when {subject} > {cut}"
        if len(self.cuts) == 2 and self.classes[0] == self.classes[2]:
            band = f"{show(self.cuts[0])} < {subject} ≤ {show(self.cuts[1])}"
            return f"{outcome} is {names[self.classes[1]]} exactly when {band}"
        cuts = ", ".join(map(show, self.cuts[:5])) + (", …" if len(self.cuts) > 5 else "")
        return f"{outcome} is {subject} cut at {cuts}"


@dataclass(frozen=True, eq=False)
class CutFit:
    """The best rule for some rows, and how it does on them."""

    rule: CutRule
    numbers: np.ndarray  # Sorted.
    classes: np.ndarray

    @cached_property
    def wrong(self) -> np.ndarray:
        return self.rule.classes[self.rule.stretch(self.numbers)] != self.classes

    @property
    def errors(self) -> int:
        return int(self.wrong.sum())

    @property
    def error_share(self) -> float:
        return self.errors / len(self.numbers)

    def within(self, max_exceptions: float) -> bool:
        """On fewer than a thousand rows, many exceptions cannot be told from honest overlap."""
        return self.error_share <= max_exceptions * min(0.3 + 0.7 * len(self.numbers) / 1_000, 1)

    @property
    def remaining(self) -> float:
        """Its errors, as a share of those made by always guessing the commonest class."""
        return self.errors / (len(self.classes) - np.bincount(self.classes).max())

    @property
    def bits(self) -> float:
        """The evidence for the rule, less the price of choosing its cuts."""
        table = self.rule.table(self.numbers, self.classes, self.classes.max() + 1)
        choices = np.count_nonzero(np.diff(self.numbers))
        return bits_of(table) - len(self.rule.cuts) * float(np.log2(choices))

    @cached_property
    def clean(self) -> bool:
        """Whether the exceptions are no commoner beside the cuts than anywhere else."""
        if self.remaining <= NEGLIGIBLE:
            return True
        rows = len(self.numbers)
        boundaries = np.searchsorted(self.numbers, self.rule.cuts, side="right") + 0.5
        distance = np.abs(average_ranks(self.numbers)[:, None] - boundaries).min(axis=1)
        nearest = min(max(3 * self.errors, 10), rows // 5)
        near = distance <= np.partition(distance, nearest)[nearest]
        stretch = self.rule.stretch(self.numbers)
        rates = np.bincount(stretch, self.wrong) / np.maximum(np.bincount(stretch), 1)
        expected, found = rates[stretch[near]].sum(), self.wrong[near].sum()
        if found > min(1.25 * expected + 2.5 * expected**0.5 + 0.5, self.errors / 2):
            return False
        # Data errors lie, on average, halfway out along their stretch.
        depth = np.zeros(rows)
        for inside in (stretch == place for place in np.unique(stretch)):
            depth[inside] = (average_ranks(distance[inside]) - 0.5) / inside.sum()
        return bool(depth[self.wrong].mean() >= np.clip(0.5 - 0.7 / self.errors**0.5, 0.28, 0.4))

    @property
    def gapless(self) -> bool:
        """Whether the numbers run on through the cuts, instead of forming separate clusters."""
        numbers = self.numbers[~self.wrong]
        return not any(_gap_at(numbers, cut) for cut in self.rule.cuts)


def _gap_at(numbers: np.ndarray, cut: float) -> bool:
    place = int(np.searchsorted(numbers, cut, side="right"))
    sides = cut - numbers[:place][::-1], numbers[place:] - cut  # Distances, nearest first.
    if min(map(len, sides)) < 2:
        return True
    if any(map(_crowds_the_cut, sides)):
        return False
    gap = sides[0][0] + sides[1][0]
    steps = np.concatenate([np.diff(np.unique(side[:5_000])[:11]) for side in sides])
    grain = 2.5 * np.median(steps) if len(steps) else np.inf  # What rounding alone leaves empty.
    if gap > max(grain, 8 * max(np.diff(side[:11]).mean() for side in sides)):
        return True
    if min(map(len, sides)) < 40:
        return False
    # Clusters that touch leave no gap, but a valley: rows are sparser there than on either side.
    valley = (sides[0][5] + sides[1][5]) / 11
    return all(valley > max(2.5 * (side[39] - side[5]) / 34, grain / 5) for side in sides)


def _crowds_the_cut(distances: np.ndarray) -> bool:
    """A natural cluster thins out towards its edge. Values that pile up there met a limit."""
    edge, middle = distances[[len(distances) // 20, len(distances) // 2]] - distances[0]
    return bool(len(distances) >= 400 and edge < middle / 20)


def fit_cuts(numbers: np.ndarray, classes: np.ndarray) -> CutFit | None:
    """Search every possible cut point. Each class gets one stretch; of two, one may lie between."""
    known = ~np.isnan(numbers)
    order = np.argsort(numbers[known], kind="stable")
    numbers, classes = numbers[known][order], classes[known][order]
    present = np.flatnonzero(np.bincount(classes))
    ends = np.flatnonzero(np.diff(numbers))  # The last row before each possible cut.
    if not 2 <= len(present) <= MOST_CLASSES or not len(ends):
        return None
    middles = [np.median(np.flatnonzero(classes == found)) for found in present]
    ascending = present[np.argsort(middles, kind="stable")]
    place = np.zeros(classes.max() + 1, int)
    place[ascending] = np.arange(len(ascending))
    leads = [np.cumsum(np.where(place[classes] <= k, 1, -1))[ends] for k in range(len(present) - 1)]
    cuts = np.maximum.accumulate([numbers[ends[lead.argmax()]] for lead in leads])
    opens = np.append(True, cuts[1:] > cuts[:-1])  # A class may be left without a stretch.
    fit = CutFit(CutRule(cuts[opens], ascending[np.append(opens, True)]), numbers, classes)
    if len(present) == 2 and fit.remaining > 0.25:
        bands = (_band(numbers, classes, ends, leads[0] * s, ascending[::s]) for s in (1, -1))
        band = min(bands, key=lambda found: found.errors)
        return band if band.errors <= fit.errors / 2 else fit
    return fit


def _band(
    numbers: np.ndarray, classes: np.ndarray, ends: np.ndarray, lead: np.ndarray, pair: np.ndarray
) -> CutFit:
    """The stretch in which the first class of the pair leads the second by most."""
    stop = int((lead - np.minimum.accumulate(lead)).argmax())
    start = int(lead[: stop + 1].argmin())
    return CutFit(CutRule(numbers[ends[[start, stop]]], pair[[1, 0, 1]]), numbers, classes)
