"""Entropy, mutual information and gain ratio, with what chance gives taken off beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.models.binned import blocks
from featureaudit.ranking.vote import Vote
from featureaudit.result import Method
from featureaudit.scanning.binning import Levels
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import upper_tail
from featureaudit.stats.counts import crosstab, dense_codes
from featureaudit.stats.information import entropy, information

METHOD = Method(
    key="information",
    title="Information",
    family="filter",
    description="Mutual information with the target (the same figure as information gain), in "
    "bits, less what a shuffled column with the same bins would get. Identifiers score about 0.",
)
GAIN_RATIO = Method(
    key="gain_ratio",
    title="Gain ratio",
    family="filter",
    description="Mutual information per bit of the feature's own entropy. It favours rare flags "
    "and makes no allowance for chance, so it is shown but has no say in the consensus.",
)
ENTROPY = Method(
    key="entropy",
    title="Entropy",
    family="filter",
    description="How much the feature varies, in bits. It says nothing of usefulness.",
)


@dataclass(frozen=True)
class Figures:
    """Of one feature. Only the entropy is known without a target."""

    entropy: float
    sampled: bool
    mutual: float | None = None
    adjusted: float | None = None
    gain_ratio: float | None = None
    rows: int = 0

    @property
    def p_value(self) -> float:
        """Of the G-test, with chance's mean as its degrees of freedom."""
        mutual = self.mutual or 0.0
        chance = max(mutual - (self.adjusted or 0.0), 1e-15)
        freedom = max(round(2 * np.log(2) * self.rows * chance), 1)
        return upper_tail(freedom, freedom * mutual / chance)


def measure(scan: Scan) -> dict[Column, Figures]:
    """Of every feature: from the counts of all rows, or from the sample where bins lump labels."""
    lumped = {column for column in scan.features if _lumps(column)}
    exact = [column for column in scan.features if column not in lumped]
    found: dict[Column, Figures] = {}
    for block in blocks(len(exact), 10 * (scan.target.size if scan.target else 1)):
        tables = [column.counts.by_target for column in exact[block]]
        found |= zip(exact[block], _figures(scan, tables, sampled=False), strict=True)
    for column in lumped:
        [found[column]] = _figures(scan, [_sample_table(scan, column)], not scan.complete)
    return found


def votes(columns: Sequence[Column], figures: dict[Column, Figures]) -> list[Vote]:
    each = [figures[column] for column in columns]
    rows = max(item.rows for item in each)
    return [
        Vote(METHOD, np.array([item.adjusted for item in each]), rows),
        Vote(GAIN_RATIO, np.array([item.gain_ratio for item in each]), rows, counts=False),
    ]


def _lumps(column: Column) -> bool:
    return isinstance(column.plan.binning, Levels) and column.plan.binning.others


def _sample_table(scan: Scan, column: Column) -> np.ndarray:
    rows, target = scan.uniform(), scan.target
    codes, size = dense_codes(column.values[rows])
    if target is None:
        return np.bincount(codes)[:, None]
    return crosstab(codes, target.codes[rows], (size, target.size))


def _figures(scan: Scan, tables: list[np.ndarray], sampled: bool) -> list[Figures]:
    """The tables' last column holds the rows whose target is missing."""
    if scan.target is None:
        return [Figures(entropy(table.sum(axis=1)), sampled) for table in tables]
    found, rows = information([table[:, :-1] for table in tables]), int(tables[0][:, :-1].sum())
    ratio = found.mutual / np.where(found.entropy > 0, found.entropy, np.inf)
    # The entropy is of every row, and the rest of those with a target.
    whole = [entropy(t.sum(axis=1)) for t in tables] if tables[0][:, -1].any() else found.entropy
    figures = np.column_stack([whole, found.mutual, found.mutual - found.chance, ratio]).tolist()
    return [
        Figures(bits, sampled, mi, adjusted, gain, rows) for bits, mi, adjusted, gain in figures
    ]
