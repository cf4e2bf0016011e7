"""The target is an OR of a few conditions.

Finds: a two-class target that is set whenever any of a few flags is, or any of a few numbers passes
a limit. An AND is the same rule for the other class.

Why: the columns are the parts of the target's definition, such as the kinds of a failure.

Wrong when: the conditions are known in advance, and the aim is to learn the rule itself.

Do: drop the columns, and predict the outcome from what comes before them.
"""

from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.labelled import Labelled, most_telling
from featureaudit.errors import NotRun
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import support
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab

ROWS = 10_000
MOST_COLUMNS = 20
MOST_CONDITIONS = 10
FEWEST_ROWS = 5
ERROR_COST = 6
MOST_COVERED = 0.88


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
    for outcome in np.argsort(np.bincount(sample.classes, minlength=2), kind="stable")[:2]:
        wanted = sample.classes == outcome
        found = (
            _purest_tail(sample, c, sorted_rows[c], wanted, s) for c in columns for s in (1, -1)
        )
        # The parts of a definition each add their own rows; a copy of the target adds them all.
        conditions = [c for c in found if c and c.met[wanted].mean() <= MOST_COVERED]
        for pool in ([c for c in conditions if c.is_flag], conditions):
            chosen = _cover(pool, wanted)
            coverage = _union(chosen, len(wanted))[wanted].mean() if wanted.any() else 0.0
            best = max(best, coverage)
            if coverage >= min_coverage and _is_definition(sample, chosen, wanted):
                yield _finding(sample, chosen, int(outcome))
                return
    yield f"Conditions that imply a class cover at most {best:.0%} of it."


def _purest_tail(
    sample: Labelled, column: Column, order: np.ndarray, wanted: np.ndarray, sign: int
) -> Condition | None:
    values = sign * sample.values(column)
    order = order[~np.isnan(values[order])][::-sign]
    ends = np.flatnonzero(np.diff(values[order]))
    gains = np.cumsum(np.where(wanted[order], 1, -ERROR_COST))[ends]
    if not len(ends) or gains.max() < FEWEST_ROWS:
        return None
    limit = float(values[order[ends[gains.argmax()]]])
    return Condition(column, sign, limit, values >= limit)


def _union(conditions: list[Condition], rows: int) -> np.ndarray:
    return np.any([np.zeros(rows, bool), *(condition.met for condition in conditions)], axis=0)


def _cover(pool: list[Condition], wanted: np.ndarray) -> list[Condition]:
    chosen: list[Condition] = []
    while pool and len(chosen) < MOST_CONDITIONS:
        fresh = ~_union(chosen, len(wanted))
        gains = [2 * (c.met & fresh & wanted).sum() - (c.met & fresh).sum() for c in pool]
        best = pool[int(np.argmax(gains))]
        if max(gains) < FEWEST_ROWS:
            break
        chosen.append(best)
    return chosen


def _is_definition(sample: Labelled, chosen: list[Condition], wanted: np.ndarray) -> bool:
    if len({c.column for c in chosen}) < 2:
        return False
    union = _union(chosen, len(wanted))
    wrong = union != wanted
    if wrong.sum() > 0.2 * min(wanted.sum(), (~wanted).sum()):
        return False
    for condition in chosen:
        decides = ~_union([other for other in chosen if other is not condition], len(wanted))
        alone = int((condition.met & decides & wanted).sum())
        bits = -alone * np.log2(wanted[decides].mean()) if alone else 0.0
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
    expected = wrong[below].mean() * len(nearest) if len(below) else 0
    return len(below) >= 100 and wrong[nearest].sum() <= expected + 2 * expected**0.5


def _finding(sample: Labelled, chosen: list[Condition], outcome: int) -> Fact:
    chosen = sorted(chosen, key=lambda condition: condition.column.position)
    target, limits = sample.target, [(condition.sign, condition.limit) for condition in chosen]
    binning = target.plan.binning

    def count(y: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
        met = [sign * x >= limit for x, (sign, limit) in zip(arrays, limits, strict=True)]
        return crosstab(np.any(met, axis=0), binning(y), (2, binning.size))[:, :2]

    columns = [condition.column for condition in chosen]
    table = sample.scan.table.count([target, *columns], count)
    holding, rows = int(table[1, outcome] + table[0, 1 - outcome]), int(table.sum())
    rule = " or ".join(condition.wording for condition in chosen)
    return accuse(
        dict.fromkeys(columns),
        "high",
        f"{target.name} is {target.bin_names[outcome]} exactly when {rule}, "
        f"{support(holding, rows)}.",
        "It is one of the conditions that define the target.",
        size=holding / rows,
        chart=charts.stacked(
            f"{target.name} by the conditions", ["none holds", "any holds"], target.bin_names, table
        ),
    )
