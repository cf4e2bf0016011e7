"""Functions of two numbers that people use, beyond sums and products."""

from collections.abc import Callable

import numpy as np


def _distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.abs(a - b)


FORMS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "|{} − {}|": _distance,
    "√({}² + {}²)": np.hypot,
    "max({}, {})": np.maximum,
    "min({}, {})": np.minimum,
}
