"""The finding for a rule that gives classes by cutting a number."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.cut_rules import CutRule
from featureaudit.checks.leakage.inquiry import accuse, support
from featureaudit.result import Finding
from featureaudit.scanning.column import Column


def cut_finding(
    accused: Iterable[Column],
    reason: str,
    rule: CutRule,
    table: np.ndarray,
    *,
    outcome: str,
    names: Sequence[str],
    subject: str,
    show: Callable[[float], str],
) -> Finding:
    """`subject` is what is cut, and `outcome` has the classes `names`; `table` is of every row."""
    holding, rows = rule.holding(table), int(table.sum())
    return accuse(
        accused,
        "high",
        f"{rule.wording(outcome, names, subject, show)}, {support(holding, rows)}.",
        reason,
        size=holding / rows,
        chart=charts.stacked(f"{outcome} by {subject}", rule.stretch_names(show), names, table),
    )
