"""The target is an OR of a few conditions.

Finds: a two-class target that is set whenever any of a few flags is, or any of a few numbers passes
a limit. An AND is the same rule for the other class.

Why: the columns are the parts of the target's definition, such as the kinds of a failure.

Wrong when: the conditions are known in advance, and the aim is to learn the rule itself.

Do: drop the columns, and predict the outcome from what comes before them.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.errors import NotRun
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse_by_rule
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

ROWS = 10_000
MOST_COLUMNS = 20
MOST_CONDITIONS = 10
FEWEST_ROWS = 5
ERROR_COST = 6
MOST_COVERED = 0.88
REASON = "It is one of the conditions that define the target."


@dataclass(frozen=True)
class Condition:
    column: Column
    sign: int
    limit: float  # It holds where sign × value ≥ limit.
    met: np.ndarray

    @property
    def is_flag(self) -> bool:
        return self.column.distinct == 2

    @property
    def wording(self) -> str:
        relation = "is" if self.is_flag else "≥" if self.sign > 0 else "≤"
        return f"{self.column.name} {relation} {self.column.show(self.sign * self.limit + 0.0)}"


def run(scan: Scan, *, min_coverage: float = 0.95) -> Facts:
    sample = Labelled.of(scan, ROWS)
    if scan.task != "binary":
        raise NotRun("It applies to a target of two classes.")
    usable = [c for c in scan.candidates if c.kind == "numeric" or c.distinct == 2]
    columns = most_telling(usable, MOST_COLUMNS)
    sorted_rows = {c: np.argsort(sample.values(c), kind="stable") for c in columns}
    best = 0.0
    for outcome in sample.commonest[::-1]:
        wanted = sample.classes == outcome
        found = (
            _purest_tail(sample, c, sorted_rows[c], wanted, s) for c in columns for s in (1, -1)
        )
        # The parts of a definition each add their own rows; a copy of the target adds them all.
        conditions = [c for c in found if c and c.met[wanted].mean() <= MOST_COVERED]
        for pool in ([c for c in conditions if c.is_flag], conditions):
            chosen, union = _cover(pool, wanted)
            best = max(best, coverage := union[wanted].mean())
            if coverage >= min_coverage and _is_definition(sample, chosen, union, wanted):
                yield _finding(sample, chosen, outcome)
                return
    yield f"Conditions that imply a class cover at most {best:.0%} of it."


def _purest_tail(
    sample: Labelled, column: Column, order: np.ndarray, wanted: np.ndarray, sign: int
) -> Condition | None:
    values = sign * sample.values(column)
    order = order[~np.isnan(values[order])][::-sign]
    ends = np.flatnonzero(np.diff(values[order]))
    gains = np.cumsum(np.where(wanted[order], 1, -ERROR_COST))[ends]
    if gains.max(initial=0) < FEWEST_ROWS:
        return None
    limit = float(values[order[ends[gains.argmax()]]])
    return Condition(column, sign, limit, values >= limit)


def _cover(pool: list[Condition], wanted: np.ndarray) -> tuple[list[Condition], np.ndarray]:
    """Some conditions, and the rows that meet any of them."""
    chosen: list[Condition] = []
    union = np.zeros(len(wanted), bool)
    while pool and len(chosen) < MOST_CONDITIONS:
        gains = [2 * (c.met & ~union & wanted).sum() - (c.met & ~union).sum() for c in pool]
        if max(gains) < FEWEST_ROWS:
            break
        chosen.append(pool[np.argmax(gains)])
        union |= chosen[-1].met
    return chosen, union


def _is_definition(
    sample: Labelled, chosen: list[Condition], union: np.ndarray, wanted: np.ndarray
) -> bool:
    wrong, rarer = union != wanted, min(wanted.sum(), (~wanted).sum())
    if len({c.column for c in chosen}) < 2 or wrong.sum() > 0.2 * rarer:
        return False
    times = np.sum([condition.met for condition in chosen], axis=0)
    for condition in chosen:
        decides = times == condition.met  # No other holds there.
        bits = -(condition.met & decides & wanted).sum() * np.log2(wanted[decides].mean())
        if not sample.beyond_chance(bits, 1 if condition.is_flag else len(wanted)):
            return False
        if not condition.is_flag and not _sharp(sample, condition, decides, wrong):
            return False
    return True


def _sharp(sample: Labelled, condition: Condition, decides: np.ndarray, wrong: np.ndarray) -> bool:
    """Whether the rule holds just below the limit as well as it does anywhere."""
    values = condition.sign * sample.values(condition.column)
    below = np.flatnonzero(decides & (values < condition.limit))
    nearest = below[np.argsort(-values[below], kind="stable")[: max(15, len(below) // 10)]]
    expected = wrong[below].sum() * len(nearest) / len(below)
    return len(below) >= 100 and wrong[nearest].sum() <= expected + 2 * expected**0.5


def _finding(sample: Labelled, chosen: list[Condition], outcome: int) -> Fact:
    chosen = sorted(chosen, key=lambda condition: condition.column.position)
    target, columns = sample.target, [condition.column for condition in chosen]
    signs, limits = np.array([(condition.sign, condition.limit) for condition in chosen]).T

    def met(*arrays: np.ndarray) -> np.ndarray:
        return np.any(signs * np.column_stack(arrays) >= limits, axis=1)

    table = sample.scan.table.count([target, *columns], partial(sample.contrasts[0].table, met, 2))
    counts = table[1, outcome] + table[0, 1 - outcome], table.sum()
    conditions = " or ".join(condition.wording for condition in chosen)
    rule = f"{target.name} is {target.bin_names[outcome]} exactly when {conditions},"
    title = f"{target.name} by the conditions"
    chart = charts.stacked(title, ["none holds", "any holds"], target.bin_names, table)
    return accuse_by_rule(sample, columns, "high", rule, REASON, counts, chart)
