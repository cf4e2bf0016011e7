"""A target that is given beside its frame, as scikit-learn's `X` and `y` are."""

from typing import Any

import numpy as np
import polars as pl

from featureaudit.errors import InputError
from featureaudit.reading.sources.frames import as_series, named_columns
from featureaudit.reading.types.values import from_objects


def joined(data: Any, target: Any) -> tuple[pl.DataFrame, str]:
    """A new frame with the target among its columns, and that column's name."""
    if not hasattr(data, "shape"):
        raise InputError("Only a pandas or polars frame can have its target given as values.")
    columns = {name: as_series(values) for name, values in named_columns(data)[0].items()}
    if getattr(target, "ndim", 1) == 2 and target.shape[1] == 1:
        target = target.squeeze(axis=1)
    if np.ndim(target) != 1 or len(target) != len(data):
        raise InputError(f"The target needs one value for each of the {len(data):,} rows.")
    if hasattr(target, "iloc"):
        if hasattr(data, "iloc") and not target.index.equals(data.index):
            raise InputError(
                "The target's index differs from the frame's. Align them, or give "
                "target.to_numpy() if they are in the same order."
            )
        values = as_series(target.array)
    elif isinstance(target, pl.Series):
        values = target
    else:
        values = from_objects(target.tolist() if isinstance(target, np.ndarray) else list(target))
    name = str(getattr(target, "name", None) or "target")
    # A column of that name with other values is a feature, and often a leak.
    while name in columns and not columns[name].equals(values):
        name += "_"
    return pl.DataFrame(columns | {name: values}), name
