"""The weighted sum, or product of powers, of a few columns that parts one class from the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featureaudit.rules import sparse_fit
from featureaudit.rules.wording import as_product, as_sum
from featureaudit.stats.pairwise import standardised

MOST_TERMS = 8
ROUNDS = 30
STRAY = 0.02  # The share of rows that may lie anywhere without pulling at the boundary.
HOPELESS = 0.4  # Of the errors of guessing.


@dataclass(frozen=True)
class Hyperplane:
    places: tuple[int, ...]
    weights: tuple[float, ...]
    multiplies: bool  # The weights are then powers.
    tidy: bool = True  # The weights are round, so they were not free to fit the noise.

    def __call__(self, *arrays: np.ndarray) -> np.ndarray:
        pairs = zip(arrays, self.weights, strict=True)
        with np.errstate(all="ignore"):
            if self.multiplies:
                result = np.prod([values ** float(power) for values, power in pairs], axis=0)
            else:
                result = np.sum([values * weight for values, weight in pairs], axis=0)
        # In single precision, sums that should be equal are.
        return np.where(np.abs(result) < 1e30, result, np.nan).astype(np.float32).astype(float)

    def wording(self, names: list[str]) -> str:
        terms = list(zip(self.weights, names, strict=True))
        return (as_product if self.multiplies else as_sum)(terms)


def hyperplanes(matrix: np.ndarray, inside: np.ndarray, multiplies: bool) -> Iterator[Hyperplane]:
    """Roundings of the best one, the simplest first; each of its columns is needed."""
    with np.errstate(all="ignore"):
        space = np.log(np.where(matrix > 0, matrix, np.nan)) if multiplies else matrix
    # Far-out rows lie plainly on one side, and would only steer the choice of columns.
    scores = standardised(space)
    filled = np.nan_to_num(scores)
    calm = 1 / (1 + 3 * np.mean(filled**2, axis=1))
    chosen = sparse_fit.choose(filled, inside * 1.0, calm)[:MOST_TERMS]
    rows = np.isfinite(scores[:, chosen]).all(axis=1)
    scores, space, inside = scores[rows], space[rows], inside[rows]
    guessing = min(inside.sum(), (~inside).sum())
    if len(chosen) < 2 or guessing < 10:
        return
    weights, errors = _separate(scores[:, chosen], inside, give_up=HOPELESS * guessing)
    if errors > HOPELESS * guessing:
        return
    # A column is needed if it puts right more rows than the search could have by luck.
    while len(chosen) > 1:
        spare = int(np.abs(weights).argmin())
        fewer = [place for k, place in enumerate(chosen) if k != spare]
        shorter, more = _separate(scores[:, fewer], inside)
        if more - errors >= max(errors / 2, 8 + 2 * np.log2(matrix.shape[1])):
            break
        chosen, weights, errors = fewer, shorter, more
    if len(chosen) > 1:
        order = np.argsort(chosen)
        raw = (weights / space[:, chosen].std(axis=0) * scores[:, chosen].std(axis=0))[order]
        for rounded, tidy in _roundings(raw):
            yield Hyperplane(tuple(sorted(chosen)), tuple(rounded.tolist()), multiplies, tidy)


def _separate(
    scores: np.ndarray, inside: np.ndarray, give_up: float = np.inf
) -> tuple[np.ndarray, int]:
    """Logistic regression that allows for stray rows: its weights, and its errors."""
    design = np.column_stack([scores, np.ones(len(scores))]) * np.where(inside, 1, -1)[:, None]
    weights = np.zeros(design.shape[1])
    for turn in range(ROUNDS):
        right = (1 + np.tanh(design @ weights / 2)) / 2
        trust = right / (right + STRAY) if turn > 2 else np.ones(len(right))
        gram = design.T @ (design * (trust * right * (1 - right))[:, None])
        weights += np.linalg.solve(
            gram + 1e-6 * np.eye(len(gram)), design.T @ (trust * (1 - right))
        )
        errors = int((design @ weights <= 0).sum())
        if not errors or (turn > 4 and errors > give_up):
            break
    return weights[:-1], errors


def _roundings(weights: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    weights = weights * np.sign(weights[0])
    sizes = np.abs(weights)
    for units, step in (
        (sizes.min(), 1),
        (sizes.sum(), 0.1),
        (sizes.min(), 0.5),
        (sizes.sum(), 0.05),
    ):
        rounded = np.round(weights / units / step) * step
        if rounded.all():
            yield rounded.round(2), True
    yield weights / sizes.max(), False
