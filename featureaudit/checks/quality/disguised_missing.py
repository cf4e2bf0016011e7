"""Disguised missing values.

Finds: Values that stand for "missing": a code such as -999 or 9999 far from the other values; a
zero in a measurement that never comes near zero, unless some group of rows explains it; words such
as "unknown" or a form's "Please select"; and dates such as 1900-01-01. Every other figure in the
audit treats them as missing.

Why: A model takes them for real values. A single one can move a mean, a scale and a slope, and
a placeholder in the target is a wrong label.

Wrong when: The value is real: a cap, or a true zero. Accept the finding to keep the value in the
advice, or turn this check off to keep it in the figures too.

Do: Turn them into missing values. If the code means something, such as "never", add a flag for it.
"""

from featureaudit.config.settings import Severity
from featureaudit.facts.fact import Fact, Facts, about
from featureaudit.facts.rows import flagging
from featureaudit.phrasing import counted, listed, rows_and_share
from featureaudit.result import Step
from featureaudit.rules.flags import where_among
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan

WHY_SUSPECT = {
    "codes": "far from the other values: it seems to mean “missing”",
    "zeros": "which the other values suggest is no measurement",
    "dates": "a date that systems use for none",
    "words": "a way of saying that the value is missing",
}


def run(scan: Scan) -> Facts:
    columns = [column for column in scan.columns if column.plan.placeholders]
    for column in columns:
        yield flagging(_fact(column), where_among(column, column.plan.placeholders))
    yield f"{counted(len(columns), 'column')} with placeholders."


def _fact(column: Column) -> Fact:
    sort, is_target, rows = (
        _sort(column),
        column.role == "target",
        sum(column.placeholders.values()),
    )
    shown = listed(column.show.examples(column.plan.placeholders), 4, "or")
    why = f", {WHY_SUSPECT[sort]}" * bool(shown)
    numbers, labels = column.show.placeholders(column.plan.placeholders)
    return about(
        column,
        _severity(sort, rows / column.rows, is_target),
        f"holds {shown or 'a placeholder'} on {rows_and_share(rows, column.rows)}{why}",
        "" if is_target else "hold placeholders",
        "Leave those rows out of training, as this audit does."
        if is_target
        else "Turn the placeholders into missing values, as this audit does.",
        "transform",
        Step(operation="placeholders-to-missing", numbers=numbers, labels=labels),
        key=sort,
        size=rows / column.rows,
    )


def _sort(column: Column) -> str:
    if not column.ordered:
        return "words"
    if column.field.storage == "datetime":
        return "dates"
    return "codes" if any(column.plan.placeholders) else "zeros"


def _severity(sort: str, share: float, is_target: bool) -> Severity:
    if is_target:
        return "high" if sort == "codes" or share >= 0.05 else "medium"
    return "low" if sort == "words" or (sort == "zeros" and share < 0.01) else "medium"
