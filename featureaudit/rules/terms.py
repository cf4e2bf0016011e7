"""The building blocks of formulas: columns, their logarithms, and their rounding errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from featureaudit.scanning.column import Column

Form = Literal["plain", "log", "clock", "rest", "product"]
MOST_DECIMALS = 9
MOST_MULTIPLIED = 16
# Files often keep six or seven significant digits, whatever the size of the number.
RELATIVE_ROUNDING = 2e-6


def rounding_unit(column: Column) -> float:
    """The step to which nearly all of the column's values are rounded; 0 for none."""
    values = column.real[0]
    values = values[:: len(values) // 200 + 1]
    if column.kind == "datetime":
        return 1.0
    with np.errstate(all="ignore"):
        scaled = values[:, None] * 10.0 ** np.arange(MOST_DECIMALS + 1)
        on_step = np.abs(scaled - np.round(scaled)) < 1e-4
    fitting = np.flatnonzero(on_step.mean(axis=0) >= 0.85) if len(values) else values
    return 10.0 ** -int(fitting[0]) if len(fitting) else 0.0


@dataclass(frozen=True)
class Shape:
    """How a term is computed from values. It holds no data, so it can travel to a cluster."""

    form: Form
    whole: float = 1.0  # For "rest", the log of what remains of this: a discount, or a share.

    def __call__(self, values: np.ndarray, *factors: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            if self.form == "clock":
                return values // 100 * 60 + values % 100
            if self.form == "product":
                return values * factors[0]
            if self.form == "plain":
                return values
            inner = self.whole - values if self.form == "rest" else np.abs(values)
            return np.log(np.where(inner > 0, inner, np.nan))

    def error(self, values: np.ndarray, unit: float) -> np.ndarray:
        """How far rounding to `unit` can have moved the term."""
        half = unit / 2 + RELATIVE_ROUNDING * np.abs(values) * (unit < 0.01)
        if self.form not in ("log", "rest"):
            return half
        with np.errstate(all="ignore"):
            return half / np.abs(self.whole - values if self.form == "rest" else values)


@dataclass(frozen=True, eq=False)
class Term:
    columns: tuple[Column, ...]
    shape: Shape

    @cached_property
    def unit(self) -> float:
        return 0.0 if self.shape.form == "product" else rounding_unit(self.columns[0])

    def sample(self, rows: np.ndarray) -> np.ndarray:
        return self.shape(*(column.values[rows] for column in self.columns))

    @property
    def name(self) -> str:
        """Without the logarithm, which the formula's wording supplies."""
        name = " × ".join(column.name for column in self.columns)
        if self.shape.form == "rest":
            return f"({self.shape.whole:g} − {name})"
        return f"{name} (as a clock time)" if self.shape.form == "clock" else name


def term(column: Column, form: Form) -> Term:
    return Term((column,), Shape(form))


def plain_terms(columns: Sequence[Column]) -> list[Term]:
    clocks = [term(column, "clock") for column in columns if reads_as_clock(column)]
    return [*(term(column, "plain") for column in columns), *clocks]


def log_terms(columns: Sequence[Column]) -> list[Term]:
    return [found for column in columns if column.kind != "datetime" for found in _logs(column)]


def product_terms(columns: Sequence[Column]) -> list[Term]:
    numbers = [column for column in columns if column.kind == "numeric"][:MOST_MULTIPLIED]
    return [Term(pair, Shape("product")) for pair in combinations(numbers, 2)]


def _logs(column: Column) -> Iterator[Term]:
    values = column.real[0]
    if np.count_nonzero(values) < 2:
        return
    yield term(column, "log")
    if values[0] >= 0 and values[-1] < 100:
        yield Term((column,), Shape("rest", 1.0 if values[-1] <= 1 else 100.0))


def reads_as_clock(column: Column) -> bool:
    """Whether whole numbers look like HHMM: 559 is followed by 600."""
    values = column.real[0]
    if len(values) < 30 or values[0] < 0 or not 200 < values[-1] <= 2400:
        return False
    return column.whole and bool((values % 100 < 60).all())
