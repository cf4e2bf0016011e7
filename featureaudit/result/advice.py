"""What should happen to each column."""

from typing import Literal

from featureaudit.result.base import Record

Action = Literal["keep", "transform", "review", "drop"]
Ground = Literal["faulty", "declared", "adds little"]
Operation = Literal[
    "flag-placeholders",  # In a new column; the values are as in the next step.
    "placeholders-to-missing",  # The values are in `numbers` or `labels`.
    "infinities-to-missing",
    "to-number",  # Text among numbers becomes missing.
    "to-category",  # A code stored as a number.
    "merge-spellings",
    "group-rare-levels",
    "target-encode",
    "bin",
    "cap-outliers",
    "log",
    "min-max",
    "standardise",
    "split-date",
    "split-compound",
]


class Step(Record, frozen=True, kw_only=True):
    """One transformation. Whatever can be learnt from data is learnt when the recipe is fitted."""

    operation: Operation
    numbers: tuple[float, ...] = ()  # Dates are in seconds since 1970.
    labels: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()  # Of further labels, which may not be shown.


class Proposal(Record, frozen=True, kw_only=True):
    """What one finding asks for; `advice/` weighs all the proposals for a column."""

    column: str
    action: Action
    reason: str  # A short sentence that can stand alone beside the column's name.
    step: Step | None = None


class Recommendation(Record, frozen=True, kw_only=True):
    column: str
    action: Action
    reason: str
    steps: tuple[Step, ...] = ()
    ground: Ground | None = None  # Why it is dropped.
    findings: tuple[str, ...] = ()  # Ids of the findings behind it.


class Combination(Record, frozen=True, kw_only=True):
    """A new feature made of two columns, which gained on held-out rows."""

    name: str
    operation: Literal["ratio", "product", "difference"]
    left: str
    right: str
    gain: float
    reason: str
