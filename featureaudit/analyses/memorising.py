"""What a column with many values tells of the target: on rows it has seen, and on new ones."""

from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.parts import compound_split
from featureaudit.phrasing import number
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab, dense_codes
from featureaudit.stats.group_means import held_out_means
from featureaudit.stats.information import entropy, mutual_information

MOST_MEASURED = 50
MAX_LEVELS, MIN_ROWS_PER_LEVEL, FEW_LEVELS = 100, 10, 20
CELLS = 400_000
SMOOTHING = (1.0, 5.0, 25.0, 125.0)


@dataclass(frozen=True)
class HeldOutInformation:
    """In bits per row."""

    seen: float
    held_out: float
    helps: bool
    useless: bool  # Between the two, the rows are too few to tell.

    @property
    def verdict(self) -> str:
        if self.useless:
            return "A model can only memorise it."
        return f"Even so, values that recur {'do' if self.helps else 'may'} help predict new rows."

    def wording(self, name: str) -> str:
        seen, held_out = (number(round(bits, 3), 3) for bits in (self.seen, self.held_out))
        return (
            f"{name} tells {seen} bits about the target on rows that a model has seen "
            f"and {held_out} on new ones."
        )


@analysis
def held_out_information(scan: Scan, column: Column) -> HeldOutInformation | None:
    target = scan.target
    if target is None:
        return None
    rows = scan.labelled(max(CELLS // target.size, 2_000))
    levels, count = dense_codes(column.values[rows])
    classes = target.codes[rows]
    table = crosstab(levels, classes, (count, target.size))
    # Each row is predicted from the other rows of its level, shrunk towards the overall shares.
    prior = table.sum(axis=0)[classes] / len(rows)
    alike, others = table[levels, classes] - 1, table.sum(axis=1)[levels] - 1
    tries = [np.log2((alike + weight * prior) / (others + weight) / prior) for weight in SMOOTHING]
    if not scan.classifies and np.ptp(classes):
        tries += [_gains_in_order(levels, classes, weight) for weight in SMOOTHING]
    gains = max(tries, key=np.mean)
    held_out, noise = float(gains.mean()), float(gains.std()) / len(rows) ** 0.5
    least = 0.002 * entropy(table.sum(axis=0))
    helps, useless = held_out > max(3 * noise, least), held_out <= max(1.5 * noise, least)
    return HeldOutInformation(mutual_information(table), max(held_out, 0.0), helps, useless)


def _gains_in_order(levels: np.ndarray, bins: np.ndarray, smoothing: float) -> np.ndarray:
    """Bits gained under a normal model. A few rows show a level's mean, but not its ten shares."""
    scores = (bins - bins.mean()) / bins.std()
    guesses = held_out_means(levels, scores, None, smoothing)
    return np.asarray((scores**2 - (scores - guesses) ** 2) / (2 * np.log(2)))


def many_levelled(
    scan: Scan, most: float = MAX_LEVELS, fewest_rows: float = MIN_ROWS_PER_LEVEL
) -> list[Column]:
    return [
        column
        for column in scan.features
        if column.kind == "categorical"
        and column.distinct > min(most, max(column.present / fewest_rows, FEW_LEVELS))
        and not column.mixed  # Its fault is the words among its numbers.
    ]


def only_memorised(scan: Scan) -> set[Column]:
    measured = ((c, held_out_information(scan, c)) for c in many_levelled(scan)[:MOST_MEASURED])
    return {
        column
        for column, found in measured
        if found and found.useless and not compound_split(scan, column)
    }
