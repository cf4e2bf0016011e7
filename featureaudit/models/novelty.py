"""An order of columns in which a near-copy of an earlier one has to wait."""

import numpy as np

FLOOR = 0.05  # Of the variance. A column that the others predict may yet be worth more than noise.


def by_novelty(worth: np.ndarray, correlation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order, and each pick's worth × the share of its spread that earlier picks leave.

    This is a Cholesky factorisation that pivots on worth.
    """
    size = len(worth)
    factors, unexplained = np.zeros((size, size)), np.ones(size)
    worth, taken = np.maximum(worth, 0) + 1e-12, np.zeros(size, bool)
    order, added = np.zeros(size, int), np.zeros(size)
    for step in range(size):
        offers = np.where(taken, -1, worth * np.sqrt(np.maximum(unexplained, FLOOR)))
        best = order[step] = offers.argmax()
        added[step], taken[best] = offers[best], True
        if unexplained[best] > FLOOR:
            shared = correlation[best] - factors[:step, best] @ factors[:step]
            factors[step] = shared / np.sqrt(unexplained[best])
            unexplained -= factors[step] ** 2
    return order, added
