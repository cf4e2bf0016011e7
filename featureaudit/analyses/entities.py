"""Whether the same entities, such as patients or customers, repeat with much the same target."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.scanning.column import Column
from featureaudit.stats.counts import average_ranks

FEWEST_ENTITIES = 30
MOST_COLUMNS = 30
MIN_LIKENESS = 0.5


@dataclass(frozen=True)
class Entities:
    column: Column | None = None
    likeness: float = 0.0  # Of the target within an entity: 0 is chance, and 1 is always.
    repeated: float = 0.0  # The share of rows whose entity has another.

    def repeat(self, min_likeness: float = MIN_LIKENESS) -> bool:
        return self.likeness >= min_likeness and self.repeated >= 0.3


def likeliest_entities(sample: Labelled, numbered: Callable[[Column], bool]) -> Entities:
    """The group column; or the best of the labels, and of the numbers that are `numbered` keys."""
    many = (c for c in sample.scan.candidates if c.distinct >= FEWEST_ENTITIES and c.kind != "text")
    group = sample.scan.group
    columns = [group] if group else [c for c in many if not c.ordered or numbered(c)]
    measured = (Entities(column, *_likeness(sample, column)) for column in columns[:MOST_COLUMNS])
    return max(measured, key=lambda found: found.likeness * found.repeated, default=Entities())


def _likeness(sample: Labelled, column: Column) -> tuple[float, float]:
    """The agreement of pairs of rows of one entity, beyond chance; and the share that repeat."""
    values = sample.values(column)
    order = np.argsort(values, kind="stable")
    paired = values[order][1:] == values[order][:-1]
    first, second = order[1:][paired], order[:-1][paired]
    rows = column.real[1]
    if len(first) < 50:
        return 0.0, 0.0
    if sample.scan.classifies:
        classes = sample.classes
        by_chance = np.sum((np.bincount(classes[first]) / len(first)) ** 2)
        agreeing = np.mean(classes[first] == classes[second])
        likeness = (agreeing - by_chance) / (1 - by_chance) if by_chance < 0.98 else 0.0
    else:
        ranks = average_ranks(sample.y)
        likeness = 1 - np.mean((ranks[first] - ranks[second]) ** 2) / (2 * ranks.var() or 1)
    return max(float(likeness), 0.0), float(rows[rows > 1].sum() / rows.sum())
