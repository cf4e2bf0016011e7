"""How much a column matters, and so how severe a change in it is."""

from enum import IntEnum

import numpy as np

from featureaudit.config.settings import Severity
from featureaudit.result import Proposal
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.information import entropy, mutual_information
from featureaudit.stats.units import UnitChange

SERIOUS = 0.5  # In standard deviations.
TARGET_WEIGHT = 2.0
KEY_SHARE, USEFUL_SHARE = 0.03, 0.002  # Of the target's entropy.
REGARDLESS = 1.6  # A change this many times `serious` counts in a column of no known use too.


class Stake(IntEnum):
    SET_ASIDE = 0  # It is to be dropped anyway.
    SLIGHT = 1
    USEFUL = 2
    KEY = 3


def stake_of(scan: Scan, column: Column) -> Stake:
    if column is scan.target:
        return Stake.KEY
    if column is scan.time:
        return Stake.USEFUL
    if scan.target is None:
        return Stake.USEFUL
    share = information_share(column)
    return (
        Stake.KEY if share >= KEY_SHARE else Stake.USEFUL if share >= USEFUL_SHARE else Stake.SLIGHT
    )


def information_share(column: Column) -> float:
    """Mutual information with the target, less the most that chance gives, per bit of target."""
    table = column.target_table
    freedom = (np.count_nonzero(table.sum(axis=1)) - 1) * (np.count_nonzero(table.sum(axis=0)) - 1)
    chance = (freedom + 2 * np.sqrt(2 * freedom)) / (2 * np.log(2) * table.sum())
    return max(mutual_information(table) - chance, 0.0) / (entropy(table.sum(axis=0)) or 1.0)


def by_size(size: float, serious: float, stake: Stake) -> Severity:
    needed = serious if stake >= Stake.USEFUL else REGARDLESS * serious
    return "medium" if size >= needed and stake > Stake.SET_ASIDE else "low"


def as_fault(stake: Stake) -> Severity:
    """The severity of something that is plainly broken."""
    return "high" if stake >= Stake.USEFUL else "medium" if stake > Stake.SET_ASIDE else "low"


def unit_severity(unit: UnitChange, stake: Stake) -> Severity:
    # A factor such as 2.54 may be met by chance; a power of ten hardly.
    return as_fault(min(stake, Stake.SLIGHT) if unit.units else stake)


def weighed(column: Column, size: float) -> float:
    return size * TARGET_WEIGHT if column.role == "target" else size


def review(scan: Scan, column: Column, reason: str) -> tuple[Proposal, ...]:
    """A proposal to look at the column, if it is a feature that is still in use."""
    if column.role != "feature" or column is scan.time:
        return ()
    return (Proposal(column=column.name, action="review", reason=reason),)
