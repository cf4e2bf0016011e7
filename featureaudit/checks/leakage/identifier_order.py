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

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.leakage.inquiry import Inquiry, accuse
from featureaudit.checks.leakage.ordering import by_tenths, following, time_explains
from featureaudit.errors import NotRun
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 16


def run(evidence: Evidence, *, min_strength: float = 0.8) -> Outcome:
    inquiry = Inquiry.of(evidence)
    identifiers = [column for column in inquiry.suspects if column.kind == "identifier"]
    if not identifiers:
        raise NotRun("The table has no identifier that is not already accused.")
    closest = 0.0
    for column in identifiers:
        options = [(following(inquiry, order), order) for order in _orders(inquiry, column)]
        found, order = max(options, key=lambda option: option[0].strength)
        closest = max(closest, found.strength)
        if found.strength >= min_strength and not time_explains(inquiry, order):
            yield accuse(
                [column],
                "high" if found.strength >= 0.95 else "medium",
                f"The identifier {column.name} follows {inquiry.target.name}: {found.wording}.",
                "It is an identifier that follows the target.",
                remedy="Drop it, and shuffle the rows before splitting them.",
                size=found.strength,
                sampled=inquiry.sampled,
                chart=by_tenths(inquiry, column.name, order),
            )
    yield f"Closest that an identifier follows the target: {closest:.2f}."


def _orders(inquiry: Inquiry, column: Column) -> list[np.ndarray]:
    if column.ordered:
        return [inquiry.values(column)]
    text = column.cells.gather(inquiry.rows).cast(pl.String)
    serial = text.str.extract(r"(\d{1,15})\D*$").cast(pl.Float64, strict=False)
    orders = [text.rank("dense"), *([serial] if serial.n_unique() > len(serial) / 2 else [])]
    return [order.cast(pl.Float64).to_numpy() for order in orders]
