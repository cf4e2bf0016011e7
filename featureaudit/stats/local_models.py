"""Small linear models, many at a time. Each is fitted to one row's neighbours, and predicts that
row.

`offsets` is rows × neighbours × columns: where each neighbour lies, seen from its row.
"""

import numpy as np

NEWTON_STEPS = 6


def _design(offsets: np.ndarray) -> np.ndarray:
    scale = np.abs(offsets).mean(axis=1, keepdims=True)
    scaled = offsets / np.where(scale > 0, scale, 1)
    return np.concatenate([np.ones((*offsets.shape[:2], 1)), scaled], axis=2)


def _solve(design: np.ndarray, weights: np.ndarray, pull: np.ndarray, ridge: float) -> np.ndarray:
    across = design.transpose(0, 2, 1)
    gram = across @ (design * weights[..., None])
    # The second term keeps it solvable when a few far neighbours dwarf the rest.
    gram += np.eye(design.shape[2]) * (ridge + 1e-10 * gram)
    return np.linalg.solve(gram, across @ pull[..., None])


def local_curves(offsets: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A quadratic by least squares, then twice more with less weight on neighbours far off it."""
    first, second = np.triu_indices(offsets.shape[2])
    offsets = _design(offsets)[..., 1:]  # Scaled first, so that the squares cannot overflow.
    squares = offsets[..., first] * offsets[..., second]
    design, trust = _design(np.concatenate([offsets, squares], axis=2)), weights
    for _ in range(3):
        slopes = _solve(design, trust, trust * y, 1e-9)
        misfit = np.abs(y - (design @ slopes)[..., 0])
        usual = np.quantile(misfit, 0.5, axis=1, keepdims=True) + 1e-12
        trust = weights / (1 + (misfit / (2 * usual)) ** 2)
    return slopes[:, 0, 0]


def local_boundaries(offsets: np.ndarray, inside: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Whether each row lies on the side of the `inside` neighbours, by logistic regression."""
    design = _design(offsets)
    slopes = np.zeros((len(design), design.shape[2], 1))
    for _ in range(NEWTON_STEPS):
        chance = (1 + np.tanh((design @ slopes)[..., 0] / 2)) / 2
        slopes += _solve(design, weights * chance * (1 - chance), weights * (inside - chance), 0.05)
    return slopes[:, 0, 0] > 0
