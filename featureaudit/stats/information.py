"""Information measures of count tables, in bits."""

import numpy as np


def entropy(counts: np.ndarray) -> float:
    filled = counts[counts > 0]
    if len(filled) < 2:
        return 0.0
    shares = filled / filled.sum()
    return float(-(shares * np.log2(shares)).sum())


def mutual_information(table: np.ndarray) -> float:
    """What the rows' variable tells of the columns' variable; also called information gain."""
    return max(entropy(table.sum(axis=1)) + entropy(table.sum(axis=0)) - entropy(table), 0.0)


def gain_ratio(table: np.ndarray) -> float:
    """Mutual information per bit of the rows' variable (Quinlan)."""
    spent = entropy(table.sum(axis=1))
    return mutual_information(table) / spent if spent else 0.0


def bits_of(table: np.ndarray) -> float:
    """The evidence in a count table against independence: half its G statistic, in bits."""
    return mutual_information(table) * float(table.sum())
