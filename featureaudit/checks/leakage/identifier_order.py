"""An identifier follows the target.

Finds: an identifier whose order, as a number or as text, gives the target away.

Why: the identifiers were handed out after the rows were sorted or gathered by outcome. New rows
will get numbers that mean nothing.

Wrong when: the identifier only counts time, and the target has a trend. That is passed over where
the table has a time column.

Do: drop the identifier, and shuffle before splitting.
"""

import numpy as np
import polars as pl

from featureaudit.analyses.labelled import Labelled
from featureaudit.analyses.ordering import following, time_explains
from featureaudit.errors import NotRun
from featureaudit.facts import charts
from featureaudit.facts.accusations import accuse
from featureaudit.facts.fact import Facts
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, min_strength: float = 0.8) -> Facts:
    sample = Labelled.of(scan)
    identifiers = [column for column in scan.candidates if column.like_a_key]
    if not identifiers:
        raise NotRun("The table has no identifier.")
    closest = 0.0
    for column in identifiers:
        options = ((*following(sample, order), order) for order in _orders(sample, column))
        strength, wording, order = max(options, key=lambda option: option[0])
        closest = max(closest, strength)
        if strength >= min_strength and not time_explains(sample, order):
            yield accuse(
                sample,
                [column],
                "high" if strength >= 0.95 else "medium",
                f"The identifier {column.name} follows {sample.target.name}: {wording}.",
                "It is an identifier that follows the target.",
                remedy="Drop it, and shuffle the rows before splitting them.",
                size=strength,
                chart=charts.by_tenths(sample, column.name, order),
            )
    yield f"Closest that an identifier follows the target: {closest:.2f}."


def _orders(sample: Labelled, column: Column) -> list[np.ndarray]:
    if column.ordered:
        return [sample.values(column)]
    text = column.cells.gather(sample.rows).cast(pl.String)
    serial = text.str.extract(r"(\d{1,15})\D*$").cast(pl.Float64, strict=False)
    orders = [text.rank("dense"), *([serial] if serial.n_unique() > len(serial) / 2 else [])]
    return [order.cast(pl.Float64).to_numpy() for order in orders]
