"""A total whose parts are in the table, all but a small one such as a fixed surcharge."""

import numpy as np

from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.inquiry import Inquiry, accuse
from featureaudit.phrasing import percent
from featureaudit.result import Finding
from featureaudit.scanning.column import Column

MOST_PARTS = 12
MOST_COLUMNS = 200
FEW_VALUES = 10


def near_sum(inquiry: Inquiry, columns: list[Column]) -> Finding | None:
    columns, y = columns[:MOST_COLUMNS], inquiry.y
    if len(columns) < 2 or len(y) < 50 or inquiry.evidence.classifies:
        return None
    matrix = np.nan_to_num(np.column_stack([inquiry.values(column) for column in columns]))
    parts: list[int] = []
    rest = y
    while len(parts) < MOST_PARTS:
        spreads = _spread(rest[:, None] - matrix)
        spreads[parts] = np.inf
        if spreads.min() > 0.95 * _spread(rest):
            break
        parts.append(int(spreads.argmin()))
        rest = rest - matrix[:, parts[-1]]
    if len(parts) < 2:
        return None
    left_over = float(_spread(rest) / _spread(y))
    # Parts never exceed their total, and what is absent from the table is small or formulaic.
    formulaic = _concentration(rest) >= 0.8 and _concentration(y) <= 0.4
    if np.mean(rest >= -1e-9) < 0.97 or left_over > (0.25 if formulaic else 0.08):
        return None
    target, named = inquiry.target, sorted((columns[k] for k in parts), key=lambda c: c.position)
    total = " + ".join(column.name for column in named)
    remainder = (
        f"takes one of {FEW_VALUES} values on {percent(_concentration(rest))} of rows"
        if formulaic
        else f"varies only {percent(left_over)} as much as {target.name}"
    )
    hidden = any(column.hidden for column in (target, *named))
    return accuse(
        named,
        "high" if formulaic else "medium",
        f"{target.name} = {total} + a small remainder, which {remainder}.",
        "It is a part of the total that is the target.",
        size=1 - left_over,
        sampled=inquiry.sampled,
        chart=charts.against("the sum", y - rest, target.name, y, hidden),
    )


def _spread(values: np.ndarray) -> np.ndarray:
    return np.abs(values - values.mean(axis=0)).mean(axis=0)


def _concentration(values: np.ndarray) -> float:
    """The share of rows that the commonest few values fill."""
    counts = np.unique(values.round(6), return_counts=True)[1]
    return float(np.sort(counts)[-FEW_VALUES:].sum() / len(values))
