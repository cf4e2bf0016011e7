"""Random formulas and rules, so that the benchmark holds forms that no check was written for."""

from collections.abc import Callable

import numpy as np

Rng = np.random.Generator
UNARY: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda x: x,
    lambda x: x,
    np.abs,
    np.square,
    np.tanh,
    lambda x: np.sqrt(np.abs(x)),
    lambda x: np.log1p(np.abs(x)),
    lambda x: np.sin(1.5 * x),
    lambda x: np.maximum(x, -0.5),
]
BINARY: list[Callable[[np.ndarray, np.ndarray], np.ndarray]] = [
    np.add,
    np.subtract,
    np.multiply,
    np.maximum,
    np.minimum,
    np.hypot,
    lambda a, b: a / (1 + np.abs(b)),
    lambda a, b: np.where(b > np.median(b), a, -a),
]


def random_quantity(rng: Rng, rows: int) -> np.ndarray:
    draws = (rng.normal(50, 12, rows), rng.lognormal(4, 0.5, rows), rng.uniform(0, 100, rows))
    return draws[rng.integers(3)].round(2)


def random_formula(rng: Rng, inputs: list[np.ndarray]) -> np.ndarray:
    """Each input is bent, weighted and joined to the others, by functions drawn at random."""

    def bent(values: np.ndarray) -> np.ndarray:
        values = UNARY[rng.integers(len(UNARY))]((values - values.mean()) / values.std())
        return values / values.std() * rng.uniform(0.6, 1.4)

    result = bent(inputs[0])
    for values in inputs[1:]:
        result = BINARY[rng.integers(len(BINARY))](result / result.std(), bent(values))
    return result


def random_lookup(rng: Rng, rows: int) -> tuple[list[np.ndarray], np.ndarray]:
    """Two or three categories, and a number for each of their combinations."""
    sizes = rng.integers(2, 7, 2) if rng.random() < 0.7 else rng.integers(2, 4, 3)
    codes = [rng.integers(0, size, rows) for size in sizes]
    return [np.char.add("v", each.astype(str)) for each in codes], rng.normal(size=sizes)[
        tuple(codes)
    ]
