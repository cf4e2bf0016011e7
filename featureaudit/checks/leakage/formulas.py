"""Exact formulas that give one column from others, to within rounding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featureaudit.checks.leakage import sparse_fit
from featureaudit.checks.leakage.terms import (
    Shape,
    Term,
)
from featureaudit.phrasing import number
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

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

    @property
    def holding(self) -> int:
        return int(self.verdicts[0].sum())

    def count(self, evidence: Evidence) -> tuple[int, int]:
        """The rows of the whole table on which it holds, and on which it can be worked out."""
        holding, rows = evidence.count(self._inputs, self.equation.tally).tolist()
        return holding, rows

    @property
    def multiplies(self) -> bool:
        return self.left.shape.form == "log" and self.terms[0].shape.form != "plain"

    @property
    def wording(self) -> str:
        name = self.left.name
        if self.multiplies:
            return f"{name} = {self._as_product()}"
        return f"{f'log({name})' if self.left.shape.form == 'log' else name} = {self._as_sum()}"

    @property
    def _in_order(self) -> list[tuple[Term, float]]:
        pairs = zip(self.terms, self.coefficients.tolist(), strict=False)
        return sorted(pairs, key=lambda pair: (pair[1] < 0, pair[0].columns[0].position))

    def _as_sum(self) -> str:
        parts = []
        for found, weight in self._in_order:
            name = f"log({found.name})" if found.shape.form in ("log", "rest") else found.name
            parts.append((weight, _scaled(name, abs(weight))))
        if constant := self.coefficients[-1]:
            hidden = any(column.hidden for column in self._inputs)
            place = 0 if parts[0][0] < 0 < constant else len(parts)
            parts.insert(place, (constant, "a constant" if hidden else number(abs(constant))))
        text = " ".join(f"{'−' if weight < 0 else '+'} {name}" for weight, name in parts)
        return text.removeprefix("+ ")

    def _as_product(self) -> str:
        factor = number(float(np.exp(self.coefficients[-1])))
        parts = [] if factor == "1" else [f"× {factor}"]
        for found, power in self._in_order:
            raised = {1.0: "", 2.0: "²", 3.0: "³"}.get(abs(power), f"^{number(abs(power))}")
            parts.append(f"{'/' if power < 0 else '×'} {found.name}{raised}")
        text = " ".join(parts)
        return text.removeprefix("× ") if text.startswith("×") else f"1 {text}"


def _scaled(name: str, weight: float) -> str:
    if number(weight) == "1":
        return name
    divisor = round(1 / weight) if weight > 1e-12 else 0
    if divisor > 1 and abs(divisor * weight - 1) < 1e-6:
        return f"{name} / {number(divisor)}"
    return f"{number(weight)} × {name}"
