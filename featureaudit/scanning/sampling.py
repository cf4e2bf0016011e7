"""Which rows are in the sample: a matter of their position alone, however the table is cut."""

import numpy as np

SAMPLE_CELLS = 3_000_000
FEWEST_ROWS = 5_000
MOST_ROWS = 50_000
# A class with fewer rows than this in the sample gets extra ones, while the table has any.
ROWS_PER_CLASS = 200


def scrambled(numbers: np.ndarray) -> np.ndarray:
    """The SplitMix64 generator's output for each number."""
    mixed = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def lots(positions: np.ndarray) -> np.ndarray:
    """A fixed number in [0, 1) for each row position."""
    return (scrambled(positions) >> np.uint64(11)) / 2.0**53


def sample_rate(rows: int, columns: int) -> float:
    wanted = min(max(SAMPLE_CELLS // columns, FEWEST_ROWS), MOST_ROWS)
    # Leaving out a handful of rows would save nothing and make every figure an estimate.
    return 1.0 if rows <= 1.2 * wanted else wanted / rows


def class_rates(class_rows: np.ndarray, rate: float) -> np.ndarray:
    """The share of each class that is sampled, with the rare ones topped up."""
    each = min(ROWS_PER_CLASS, min(FEWEST_ROWS, rate * class_rows.sum()) / len(class_rows))
    return np.clip(each / np.maximum(class_rows, 1), rate, 1.0)
