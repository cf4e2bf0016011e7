"""Exact formulas that give one column from others, to within rounding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featureaudit.rules import sparse_fit
from featureaudit.rules.terms import (
    Shape,
    Term,
)
from featureaudit.rules.wording import as_product, as_sum
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import strictest
from featureaudit.scanning.rereading import Claim
from featureaudit.scanning.scan import Scan

# Rounding may explain a misfit up to this share of the left side's spread, and no more.
LOOSEST = 0.03


@dataclass(frozen=True)
class Equation:
    """The arithmetic of a formula, free of data. The first shape is the left side."""

    shapes: tuple[Shape, ...]
    units: tuple[float, ...]
    coefficients: np.ndarray  # Of the right side's terms, then the constant.
    loosest: float

    def sides(self, arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The left side, the right side, and each term's rounding error on the left's scale."""
        feed, values, errors = iter(arrays), [], []
        for shape, unit in zip(self.shapes, self.units, strict=True):
            first = next(feed)
            values.append(shape(first, next(feed)) if shape.form == "product" else shape(first))
            errors.append(shape.error(first, unit))
        right = sparse_fit.predict(np.column_stack(values[1:]), self.coefficients)
        return values[0], right, np.column_stack(errors) * np.abs([1, *self.coefficients[:-1]])

    def verdicts(self, arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The rows where it holds, and those where it can be worked out."""
        left, right, errors = self.sides(arrays)
        allowed = np.maximum(errors[:, 0], np.minimum(errors.sum(axis=1), self.loosest))
        misfit = np.abs(left - right)
        # Several columns agree this closely only by arithmetic, done in whatever precision.
        slack = self.loosest * (0.03 if len(self.shapes) > 2 else 1e-5)
        return misfit <= 1.05 * allowed + slack, np.isfinite(misfit)

    def tally(self, *arrays: np.ndarray) -> list[int]:
        return [int(mask.sum()) for mask in self.verdicts(arrays)]


@dataclass(frozen=True, eq=False)
class Formula:
    left: Term
    terms: tuple[Term, ...]
    coefficients: np.ndarray
    rows: np.ndarray  # Of the sample, on which it was found.
    spread: float

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(column for found in self.terms for column in found.columns))

    @property
    def _inputs(self) -> list[Column]:
        return [column for found in (self.left, *self.terms) for column in found.columns]

    @cached_property
    def equation(self) -> Equation:
        shapes, units = zip(*((t.shape, t.unit) for t in (self.left, *self.terms)), strict=True)
        return Equation(shapes, units, self.coefficients, LOOSEST * self.spread)

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.equation.sides([column.values[self.rows] for column in self._inputs])

    @cached_property
    def verdicts(self) -> tuple[np.ndarray, np.ndarray]:
        return self.equation.verdicts([column.values[self.rows] for column in self._inputs])

    def on(self, rows: np.ndarray) -> "Formula":
        return replace(self, rows=rows)

    @property
    def holding(self) -> int:
        return int(self.verdicts[0].sum())

    @property
    def claim(self) -> Claim:
        """Counts the rows on which it holds, and those on which it can be worked out."""
        return self.equation.tally, self._inputs

    def count(self, scan: Scan) -> list[int]:
        return scan.table.count_each([self.claim])[0].tolist()

    @property
    def multiplies(self) -> bool:
        return self.left.shape.form == "log" and self.terms[0].shape.form != "plain"

    @property
    def wording(self) -> str:
        name, constant = self.left.name, float(self.coefficients[-1])
        show = strictest(*(column.show for column in self._inputs)).number
        pairs = zip(self.coefficients.tolist(), self.terms, strict=False)
        terms = sorted(pairs, key=lambda pair: pair[1].columns[0].position)
        if self.multiplies:
            return f"{name} = {as_product([(p, t.name) for p, t in terms], np.exp(constant), show)}"
        named = [
            (w, f"log({t.name})" if t.shape.form in ("log", "rest") else t.name) for w, t in terms
        ]
        left = f"log({name})" if self.left.shape.form == "log" else name
        return f"{left} = {as_sum(named, constant, show)}"
