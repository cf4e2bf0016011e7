"""How much a column matters, and so how severe a change in it is."""

from enum import IntEnum

import numpy as np

from featureaudit.config.settings import Severity
from featureaudit.result import Proposal
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.chi_square import upper_tail
from featureaudit.stats.information import entropy
from featureaudit.stats.units import UnitChange

SERIOUS = 0.5  # In standard deviations.
TARGET_WEIGHT = 2.0
KEY_SHARE, USEFUL_SHARE = 0.03, 0.002  # Of the target's entropy.
CHANCE = 0.04  # Of crediting a column with such a share: about two standard errors.
REGARDLESS = 1.6  # A change this many times `serious` counts in a column of no known use too.


class Importance(IntEnum):
    SLIGHT = 0
    USEFUL = 1
    KEY = 2


def importance_of(scan: Scan, column: Column) -> Importance:
    """By the share of the target's entropy that the column explains beyond chance."""
    if column is scan.target:
        return Importance.KEY
    if column is scan.time or scan.target is None:
        return Importance.USEFUL
    table = column.target_table
    freedom = (np.count_nonzero(table.sum(axis=1)) - 1) * (np.count_nonzero(table.sum(axis=0)) - 1)
    whole = 2 * np.log(2) * table.sum() * entropy(table.sum(axis=0))  # As a G statistic.
    excesses = (whole * (column.share_explained - share) for share in (USEFUL_SHARE, KEY_SHARE))
    return Importance(sum(upper_tail(int(freedom), excess) < CHANCE for excess in excesses))


def by_size(size: float, serious: float, importance: Importance) -> Severity:
    needed = serious if importance >= Importance.USEFUL else REGARDLESS * serious
    return "medium" if size >= needed else "low"


def as_fault(importance: Importance) -> Severity:
    """The severity of something that is plainly broken."""
    return "high" if importance >= Importance.USEFUL else "medium"


def unit_severity(unit: UnitChange, importance: Importance) -> Severity:
    # A factor such as 2.54 may be met by chance; a power of ten hardly.
    return "medium" if unit.units else as_fault(importance)


def weighed(column: Column, size: float) -> float:
    return size * TARGET_WEIGHT if column.role == "target" else size


def review(scan: Scan, column: Column, severity: Severity, reason: str) -> tuple[Proposal, ...]:
    """A proposal to look at the column, if it is a feature and the change matters."""
    if severity == "low" or column.role != "feature" or column is scan.time:
        return ()
    return (Proposal(column=column.name, action="review", reason=reason),)
