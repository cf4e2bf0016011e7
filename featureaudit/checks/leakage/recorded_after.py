"""A value is recorded because of the outcome.

Finds: a column that is filled, blank or non-zero for one outcome only, and a level or a flag that
occurs for one outcome only. For a numeric target, the outcome is whether it takes its usual value.

Why: such a value is written once the outcome is known, as a reason for leaving or a date of
cancellation is. It is absent when the model is used.

Wrong when: the value is a precondition or a certain cause of the outcome. Levels that imply the
commonest outcome are therefore passed over, and where many columns have pure levels, for several
classes, the finding is low.

Do: drop the column, or rebuild it as it stood at prediction time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.errors import NotRun
from featureaudit.facts import charts
from featureaudit.facts.accusations import accusation, excused, searched
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import percent, support
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab
from featureaudit.stats.information import bits_of

MOST_LEVELS = 50
MANY_PURE_COLUMNS = 4
NATURAL = "Many columns have such values, as the traits of natural kinds do."
HINT = 8  # Bits of evidence that are too few to accuse a column, but say what sort of table it is.

State = Literal["filled", "blank", "non-zero", "zero", "level"]


@dataclass(frozen=True)
class Sign:
    """A state of a column, and the outcomes of the rows in it and of the rest."""

    column: Column
    state: State
    wording: str
    inside: np.ndarray
    totals: np.ndarray

    @property
    def outcome(self) -> int:
        return int(self.inside.argmax())

    @property
    def purity(self) -> float:
        return float(self.inside.max() / self.inside.sum())

    @property
    def coverage(self) -> float:
        return float(self.inside.max() / self.totals[self.outcome])

    @property
    def base_rate(self) -> float:
        return float(self.totals[self.outcome] / self.totals.sum())

    @property
    def table(self) -> np.ndarray:
        return np.vstack([self.inside, self.totals - self.inside])

    @property
    def bits(self) -> float:
        hits = self.table[:, self.outcome]
        return bits_of(np.column_stack([hits, self.table.sum(axis=1) - hits]))

    @property
    def certain(self) -> bool:
        return self.state == "filled" or (self.state != "level" and self.coverage >= 0.6)

    @property
    def mild(self) -> bool:
        """Whether it marks only a part of a common outcome, as an honest trait could."""
        common = 0.15 < self.base_rate <= 0.6
        return self.state != "filled" and 0.02 <= self.coverage < 0.9 and common


def run(scan: Scan, *, min_purity: float = 0.95) -> Facts:
    sample = Labelled.of(scan)
    merge, names = _outcomes(sample)
    zeros = _rows_at_zero(sample, merge)
    pure = {
        column: [s for s in _signs(column, merge, zeros.get(column)) if _pure(s, min_purity)]
        for column in scan.candidates
    }
    # Natural kinds have pure levels all over the table, and for more than one of the classes.
    hints = [sign for signs in pure.values() for sign in signs if sign.bits >= HINT]
    natural = {
        state for state in get_args(State) if _are_traits([s for s in hints if s.state == state])
    }
    for column, signs in pure.items():
        telling = [s for s in signs if _remarkable(s) and sample.beyond_chance(s.bits, column.size)]
        odd = [s for s in telling if not (s.mild and s.state in natural)]
        if telling:
            best = max(
                odd or telling, key=lambda s: (s.state == "filled", s.state != "level", s.coverage)
            )
            fact = _finding(sample, best, names)
            yield fact if odd else excused(fact, NATURAL)
    yield searched(scan.candidates)


def _are_traits(signs: list[Sign]) -> bool:
    columns = {sign.column for sign in signs if sign.mild}
    return len(columns) >= MANY_PURE_COLUMNS and len({sign.outcome for sign in signs}) > 1


def _outcomes(sample: Labelled) -> tuple[np.ndarray, list[str]]:
    """A matrix that merges the target's bins into outcomes, and their names."""
    target = sample.target
    if sample.scan.classifies:
        return np.eye(target.size - 1, dtype=int), target.bin_names[:-1]
    levels, rows = target.real
    usual = levels[[rows.argmax()]]
    own_bin = np.arange(target.size - 1) == target.plan.binning(usual)[0]
    bin_share = target.bin_rows[:-1][own_bin].sum() / target.bin_rows[:-1].sum()
    if rows.max() / rows.sum() < 0.99 * bin_share - 0.01:
        raise NotRun("The numeric target has no usual value, such as zero, to make an outcome of.")
    name = target.show(usual[0])
    return np.column_stack([own_bin, ~own_bin]).astype(int), [name, f"not {name}"]


def _signs(column: Column, merge: np.ndarray, zeros: np.ndarray | None) -> Iterator[Sign]:
    table = column.target_table @ merge
    totals = table.sum(axis=0)
    sign = partial(Sign, column, totals=totals)
    if table[-1].any():
        yield sign("filled", "is filled", totals - table[-1])
        yield sign("blank", "is blank", table[-1])
    if zeros is not None:
        yield sign("non-zero", "is not zero", zeros[0] - table[-1])
        yield sign("zero", "is zero", zeros[1])
    if column.distinct <= min(MOST_LEVELS, column.size - 1) and column.kind != "datetime":
        shares = table[:-1] / np.maximum(table[:-1].sum(axis=1, keepdims=True), 1)
        for level in np.flatnonzero(shares.max(axis=1) >= 0.9):
            # The end of a steady rise is no sign; a jump from its neighbours is.
            beside = np.delete(shares, level, axis=0)[max(level - 1, 0) : level + 1]
            steady = column.ordered and column.distinct > 2
            if not (steady and beside[:, shares[level].argmax()].max(initial=0) > 0.7):
                yield sign("level", f"is {column.bin_names[level]}", table[level])


def _rows_at_zero(sample: Labelled, merge: np.ndarray) -> dict[Column, np.ndarray]:
    """Not zero and zero × outcomes, for the columns whose zeros look nearly pure in the sample."""
    binning = sample.target.plan.binning

    def count(values: np.ndarray, y: np.ndarray) -> np.ndarray:
        return crosstab(values == 0, binning(y), (2, binning.size))[:, :-1] @ merge

    def promising(column: Column) -> bool:
        table = count(sample.values(column), sample.y)
        rates = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
        return bool((1 - rates <= 0.3 * (1 - table.sum(axis=0) / table.sum())).any())

    amounts = (c for c in sample.numbers if c.counts.moments and c.counts.moments.zeros)
    columns = (column for column in amounts if column.distinct > 2 and promising(column))
    return sample.counted({column: (count, [column, sample.target]) for column in columns})


def _pure(sign: Sign, min_purity: float) -> bool:
    impurity, by_chance = 1 - sign.purity, 1 - sign.base_rate
    if sign.certain:
        return sign.purity >= min_purity and impurity <= 0.1 * by_chance
    return impurity <= min((1 - min_purity) / 2, 0.04 * by_chance)


def _remarkable(sign: Sign) -> bool:
    an_event = sign.base_rate <= 0.6 and (
        len(sign.totals) == 2 or sign.outcome != sign.totals.argmax()
    )
    if sign.state == "filled":
        return sign.coverage >= 0.05
    if sign.state == "level":
        # Among many levels, or for a common outcome, a small pure one is nothing unusual.
        least = 0.2 if sign.base_rate > 0.35 else np.clip(0.02 * sign.column.distinct, 0.05, 0.2)
        return bool(an_event and sign.coverage >= least)
    if sign.state == "zero":
        return an_event and sign.coverage >= 0.6
    return sign.coverage >= (0.1 if an_event and sign.state == "non-zero" else 0.6)


def _finding(sample: Labelled, sign: Sign, names: list[str]) -> Fact:
    column, target, outcome = sign.column, sample.target.name, names[sign.outcome]
    hits, rows = int(sign.inside.max()), int(sign.inside.sum())
    certain, groups = sign.certain, [f"{column.name} {sign.wording}", "other rows"]
    return accusation(
        [column],
        "high" if certain else "medium",
        f"{column.name} {'seems to' if certain else 'may'} be recorded after the outcome: where it "
        f"{sign.wording}, {target} is {outcome} {support(hits, rows)}, against "
        f"{percent(sign.base_rate)} overall.",
        "It seems to be recorded because of the outcome.",
        details=(f"That covers {percent(sign.coverage)} of the rows where {target} is {outcome}.",),
        size=sign.coverage,
        chart=charts.stacked(f"{target} by {column.name}", groups, names, sign.table),
    )
