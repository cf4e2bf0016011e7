"""Disguised missing values.

Finds: Values that stand for "missing": a code such as -999 or 9999 far from the other values, a
repeated zero in a measurement that never comes near zero, words such as "unknown", and dates such
as 1900-01-01. Every other figure in the audit treats them as missing.

Why: A model takes them for real values. A single one can move a mean, a scale and a slope, and
a placeholder in the target is a wrong label.

Wrong when: The value is real: a cap, or a true zero. Accept the finding to keep the value in the
advice, or turn this check off to keep it in the figures too.

Do: Turn them into missing values. If the code means something, such as "never", add a flag for it.
"""

from collections import defaultdict

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import (
    names,
    propose,
    rows_and_share,
    spread,
    subject,
    table,
)
from featureaudit.config.settings import Severity
from featureaudit.phrasing import counted, listed
from featureaudit.result import Finding, Proposal, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

ORDER = 10
WHY_SUSPECT = {
    "codes": "far from the other values: it seems to mean “missing”",
    "zeros": "although the other values never come near it",
    "dates": "a date that systems use for none",
    "words": "a way of saying that the value is missing",
}


def run(evidence: Evidence) -> Outcome:
    groups = defaultdict(list)
    for column in (column for column in evidence.columns if column.plan.placeholders):
        groups[_sort(column), column is evidence.target].append(column)
    for (sort, is_target), columns in groups.items():
        yield _finding(sort, columns, is_target)
    yield f"{counted(sum(map(len, groups.values())), 'column')} with placeholders."


def _sort(column: Column) -> str:
    if not column.ordered:
        return "words"
    if column.field.storage == "datetime":
        return "dates"
    return "codes" if any(column.plan.placeholders) else "zeros"


def _rows(column: Column) -> int:
    return sum(column.placeholders.values())


def _shown(columns: list[Column]) -> str:
    values = (
        column.show(value) if column.ordered else f"“{column.show(value)}”"
        for column in columns
        for value in (() if column.hidden else column.plan.placeholders)
    )
    return listed(list(dict.fromkeys(values)), 4, "or") or "a placeholder"


def _severity(sort: str, share: float, is_target: bool) -> Severity:
    if is_target:
        return "high" if sort == "codes" or share >= 0.05 else "medium"
    return "low" if sort == "words" or (sort == "zeros" and share < 0.01) else "medium"


def _finding(sort: str, columns: list[Column], is_target: bool) -> Finding:
    rows = columns[0].rows
    share = max(map(_rows, columns)) / rows
    why = "" if all(column.hidden for column in columns) else f", {WHY_SUSPECT[sort]}"
    return Finding(
        severity=_severity(sort, share, is_target),
        columns=names(columns),
        message=(
            f"{'The target ' * is_target}{subject(columns, 'holds', 'hold')} {_shown(columns)} on "
            f"{spread(map(_rows, columns), rows)}{why}."
        ),
        remedy=(
            "Leave those rows out of training, as this audit does."
            if is_target
            else "Turn the placeholders into missing values, as this audit does."
        ),
        tables=table(
            "Placeholders",
            ("Column", "Value", "Rows"),
            [(c.name, _shown([c]), rows_and_share(_rows(c), rows)) for c in columns],
        ),
        key=sort,
        size=share,
        proposals=tuple(map(_proposal, columns)),
    )


def _proposal(column: Column) -> Proposal:
    values = () if column.hidden else column.plan.placeholders
    step = Step(
        operation="placeholders-to-missing",
        numbers=values if column.ordered else (),
        labels=() if column.ordered else tuple(map(column.show, values)),
    )
    reason = f"It holds {_shown([column])} in place of a value on {counted(_rows(column), 'row')}."
    if column.private and column.ordered:  # The step would have to give the value away.
        return propose(column, "review", reason)
    return propose(column, "transform", reason, step)
