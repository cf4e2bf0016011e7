"""A rule that the sample suggests, before it is counted on every row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.result import Grid
from featureaudit.rules.conditions import Condition
from featureaudit.rules.flags import Flag, where_among, where_broken, where_value
from featureaudit.scanning.column import Column

FEWEST_ROWS = 50  # That must obey a rule.
MOST_BROKEN = 0.03  # Beyond this share, the exceptions are taken for a part of the data.
STEEP = 3  # See `steepness`.


@dataclass(frozen=True, eq=False)
class Candidate:
    columns: tuple[Column, ...]  # The first holds the cells that are flagged.
    fault: str  # As in "shipped is before ordered".
    # False where nature could as well have made the exceptions; the finding is low then.
    telling: bool
    sql: str = ""  # What the other rows meet, if SQL can say it.
    quotable: bool = True  # Whether the values in it may be shown.
    own_flag: Flag | None = None  # If it can't.
    key: str = ""
    example: str = ""
    table: Grid | None = None
    # False if its exceptions are known to be none, or could not be told from nature's.
    worth_counting: bool = True

    @property
    def condition(self) -> Condition:
        return Condition(self.sql, {c.position: c.field for c in self.columns})

    @property
    def flag(self) -> Flag:
        """As everywhere in the audit, placeholders and infinities count as missing."""
        if self.own_flag:
            return self.own_flag
        unreal = [where_among(c, c.plan.placeholders) for c in self.columns if c.plan.placeholders]
        unreal += [where_value(c, np.isinf) for c in self.columns if c.infinite]
        return where_broken(self.condition).without(unreal)


def steepness(inside: np.ndarray, outside: np.ndarray, width: int) -> float:
    """How many times more values lie just within a bound than past it; 0 if chance explains that.

    Both are given as distances from the bound. A tail that crosses it smoothly gives about 1.
    `width` is the number of such bounds that were looked at.
    """
    if not len(inside) or not len(outside):
        return 0.0
    if 0.5 < np.mean(inside == 0) < 1:  # An amount that most rows lack starts at its least.
        inside = inside[inside > 0]
    edge = inside.min()
    near = int(np.sum((inside > edge) & (inside <= 2 * edge + np.median(outside))))
    chance = (len(outside) / (len(outside) + near)) ** ((len(outside) + 1) // 2)
    return max(near - 25, 0) / len(outside) if chance * width < 0.5 else 0.0


def quantities(columns: Sequence[Column]) -> list[Column]:
    return [c for c in columns if c.kind == "numeric" and c.ordered and len(c.real[0]) > 2]
