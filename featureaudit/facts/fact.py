"""What a check states. Only triage turns it into a finding."""

from collections.abc import Iterator
from typing import Any

from featureaudit.config.settings import Severity
from featureaudit.result import Action, Finding, Proposal, Step
from featureaudit.scanning.column import Column


class Fact(Finding, frozen=True, kw_only=True):
    """Its severity is what the fault would deserve in a column that a model is given."""

    # Says the same of several columns, as in "have extreme outliers". Triage merges the facts of
    # one check and key that have it.
    plural: str = ""
    stands_if_dropped: bool = False  # It is a fault of the table, whether or not a model sees it.
    told_by: str = ""  # The id of a more specific account of it, to which it yields.


Facts = Iterator[Fact | str]  # A string says what the check measured.


def propose(column: Column, action: Action, reason: str, step: Step | None = None) -> Proposal:
    return Proposal(column=column.name, action=action, reason=reason, step=step)


def about(
    column: Column, severity: Severity, predicate: str, plural: str, remedy: str,
    action: Action | None = None, step: Step | None = None, **more: Any,
) -> Fact:  # fmt: skip
    """The `predicate` follows the column's name, and is the reason for the action."""
    subject = f"The target {column.name}" if column.role == "target" else column.name
    return Fact(
        severity=severity,
        columns=(column.name,),
        message=f"{subject} {predicate}.",
        plural=plural,
        remedy=remedy,
        proposals=(propose(column, action, f"It {predicate}.", step),) if action else (),
        **more,
    )
