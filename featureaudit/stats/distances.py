"""How far apart two distributions lie. Counts and shares run along the last axis."""

import numpy as np


def shares_of(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)


def psi(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The population stability index of two counts; an empty bin is given half a row."""
    used = before + after > 0
    old, new = (shares_of(np.where(used & (c == 0), 0.5, c)) + ~used for c in (before, after))
    return ((new - old) * np.log(new / old)).sum(axis=-1)


def jensen_shannon(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The Jensen–Shannon distance in bits: 0 for equal shares, 1 for no overlap."""
    old, new = shares_of(before), shares_of(after)
    middle = np.maximum((old + new) / 2, 1e-300)
    parts = (side * np.log2(np.maximum(side, 1e-300) / middle) for side in (old, new))
    return np.sqrt(np.maximum(np.sum(list(parts), axis=(0, -1)) / 2, 0))


def total_variation(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The share of the rows that would have to change bin."""
    return np.abs(shares_of(before) - shares_of(after)).sum(axis=-1) / 2


def cohens_h(before: np.ndarray | float, after: np.ndarray | float) -> np.ndarray:
    """The change between two shares, on a scale like that of standard deviations."""
    return 2 * (np.arcsin(np.sqrt(after)) - np.arcsin(np.sqrt(before)))


def kolmogorov_smirnov(before: np.ndarray, after: np.ndarray) -> float:
    """The largest difference between the cumulative shares of two sorted samples."""
    both = np.concatenate([before, after])
    old, new = (np.searchsorted(side, both, side="right") / len(side) for side in (before, after))
    return float(np.abs(old - new).max())


def wasserstein(before: np.ndarray, after: np.ndarray) -> float:
    """The mean distance that values must move to turn one sorted sample into the other."""
    both = np.sort(np.concatenate([before, after]))
    old, new = (np.searchsorted(s, both[:-1], side="right") / len(s) for s in (before, after))
    return float(np.abs(old - new) @ np.diff(both))
