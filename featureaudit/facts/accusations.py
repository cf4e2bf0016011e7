"""Facts about leakage."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from featureaudit.analyses.labelled import Contrast, Labelled
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.facts import charts
from featureaudit.facts.fact import Fact, propose
from featureaudit.phrasing import lowered, support
from featureaudit.result import Finding
from featureaudit.rules.cuts import CutRule
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import strictest

REMEDY = "Drop {them} before training, or rebuild {them} from what is known at prediction time."
# One leak shows in many ways. Of equally severe accounts, the most specific is kept.
MECHANISMS = (
    "rewritten",
    "group-mean", "determines-target", "transformed-target", "follows-target", "identifier-order",
    "any-of", "recorded-after", "picked-by-outcome", "formula", "rebuilds-leak",
    "threshold-formula", "few-columns", "future-dates", "next-period",
    "model-score", "relative-of-leak",
)  # fmt: skip


def accuse(
    columns: Iterable[Column], severity: Severity, message: str, reason: str, **more: Any
) -> Fact:
    accused = list(columns)
    remedy = REMEDY.format(them="it" if len(accused) == 1 else "them")
    if severity != "high":
        remedy = f"Check when this is recorded. If not before the outcome: {lowered(remedy)}"
    return Fact(
        severity=severity,
        columns=tuple(column.name for column in accused),
        message=message,
        proposals=tuple(propose(column, "review", reason) for column in accused),
        **{"remedy": remedy, **more},
    )


def excused(fact: Fact, explanation: str) -> Fact:
    """An innocent explanation lowers the severity and is shown; it never erases the fact."""
    return replace(
        fact,
        severity="low",
        remedy=f"{explanation} Keep what is known when the prediction is made.",
        proposals=(),
        plural="follow the target closely",
    )


def accused_by(findings: Iterable[Finding]) -> set[str]:
    """The columns that these take for leaks."""
    serious = (f for f in findings if f.family == "leakage" and f.severity != "low")
    return {proposal.column for finding in serious for proposal in finding.proposals}


def searched(columns: Sequence[Column]) -> str:
    return f"Columns searched: {len(columns):,}."


def accuse_of_cuts(
    accused: Iterable[Column],
    reason: str,
    rule: CutRule,
    table: np.ndarray,
    *,
    outcome: str,
    names: Sequence[str],
    subject: str,
    show: Callable[[float], str],
) -> Fact:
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


def best_account_first(facts: Iterable[Fact]) -> list[Fact]:
    place = {f"leakage/{name}": place for place, name in enumerate(MECHANISMS)}
    return sorted(
        facts, key=lambda f: (SEVERITIES.index(f.severity), place.get(f.check, len(place)))
    )


def standing(facts: Iterable[Fact]) -> list[Fact]:
    """The accusations, less those that may fall once a better account's column is set aside."""
    kept: list[Fact] = []
    for fact in best_account_first(fact for fact in facts if accused_by([fact])):
        accused, columns = accused_by(kept), set(fact.columns)
        as_sure = not kept or fact.severity == kept[0].severity
        if columns <= accused or (as_sure and columns.isdisjoint(accused)):
            kept.append(fact)
    return kept


def cut_of_formula(
    sample: Labelled, accused: Sequence[Column], columns: Sequence[Column], subject: str,
    formula: Callable[..., np.ndarray], rule: CutRule, contrast: Contrast,
) -> Fact:  # fmt: skip
    """The classes are cuts of `formula(*columns)`, which reads as `subject`."""
    target, names = sample.target, contrast.names
    table = sample.scan.table.count(
        [target, *columns], lambda y, *arrays: rule.table(formula(*arrays), contrast(y), len(names))
    )
    return accuse_of_cuts(
        sorted(accused, key=lambda column: column.position),
        "It is part of the formula that defines the target.",
        rule,
        table,
        outcome=target.name,
        names=names,
        subject=subject,
        show=strictest(*(column.show for column in columns)).number,
    )
