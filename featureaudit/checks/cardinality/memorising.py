"""What a column with many values tells of the target: on rows it has seen, and on new ones."""

from dataclasses import dataclass

import numpy as np

from featureaudit.phrasing import number
from featureaudit.result import Grid, Plot, Series
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.counts import crosstab, dense_codes
from featureaudit.stats.information import entropy, mutual_information

CELLS = 400_000
SMOOTHING = (1.0, 5.0, 25.0, 125.0)


@dataclass(frozen=True)
class Information:
    """In bits per row."""

    seen: float
    held_out: float
    helps: bool
    useless: bool  # Between the two, the rows are too few to tell.

    @property
    def verdict(self) -> str:
        if self.useless:
            return "it only memorises"
        return "it truly helps" if self.helps else "it may help"

    @property
    def wording(self) -> str:
        return (
            f"It tells {bits(self.seen)} bits about the target on rows that a model has seen and "
            f"{bits(self.held_out)} on new ones."
        )


def bits(value: float) -> str:
    return number(round(value, 3), 3)


def information(evidence: Evidence, column: Column) -> Information | None:
    target = evidence.target
    if target is None:
        return None
    rows = evidence.labelled(max(CELLS // target.size, 2_000))
    levels, count = dense_codes(column.values[rows])
    classes = target.codes[rows]
    table = crosstab(levels, classes, (count, target.size))
    # Each row is predicted from the other rows of its level, shrunk towards the overall shares.
    prior = table.sum(axis=0)[classes] / len(rows)
    alike, others = table[levels, classes] - 1, table.sum(axis=1)[levels] - 1
    tries = [np.log2((alike + weight * prior) / (others + weight) / prior) for weight in SMOOTHING]
    if not evidence.classifies and np.ptp(classes):
        tries += [_gains_in_order(levels, classes, others + weight) for weight in SMOOTHING]
    gains = max(tries, key=np.mean)
    held_out, noise = float(gains.mean()), float(gains.std()) / len(rows) ** 0.5
    least = 0.002 * entropy(table.sum(axis=0))
    helps, useless = held_out > max(3 * noise, least), held_out <= max(1.5 * noise, least)
    return Information(mutual_information(table), max(held_out, 0.0), helps, useless)


def _gains_in_order(levels: np.ndarray, bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Bits gained under a normal model. A few rows show a level's mean, but not its ten shares."""
    scores = (bins - bins.mean()) / bins.std()
    guesses = (np.bincount(levels, scores)[levels] - scores) / weights
    return np.asarray((scores**2 - (scores - guesses) ** 2) / (2 * np.log(2)))


def compared(measured: dict[Column, Information | None]) -> tuple[tuple[Grid, ...], Plot | None]:
    """A table of the columns' levels and information, and a chart of the latter."""
    known = {column: found for column, found in measured.items() if found}
    if not known:
        return (), None
    grid = Grid(
        title="Information about the target, in bits",
        header=("Column", "Distinct values", "Seen rows", "New rows", "Verdict"),
        rows=tuple(
            (
                c.name,
                f"{c.distinct:,}",
                bits(i.seen),
                bits(i.held_out),
                i.verdict.removeprefix("it "),
            )
            for c, i in known.items()
        ),
    )
    shown = list(known.items())[:8]
    chart = Plot(
        title="Information about the target",
        categories=tuple(column.name for column, _ in shown),
        series=(
            Series(name="on seen rows", style="bar", y=tuple(i.seen for _, i in shown)),
            Series(name="on new rows", style="bar", y=tuple(i.held_out for _, i in shown)),
        ),
        y_label="bits",
        side_by_side=True,
        horizontal=True,
    )
    return (grid,) if len(known) > 1 else (), chart
