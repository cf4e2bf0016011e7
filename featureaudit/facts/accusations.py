"""Facts about leakage."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from featureaudit.analyses.labelled import Contrast, Labelled
from featureaudit.analyses.strength import NATURAL_CLASSES
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.facts import charts
from featureaudit.facts.fact import Fact, propose
from featureaudit.phrasing import listed, lowered, support
from featureaudit.result import Finding, Plot
from featureaudit.rules.cuts import CutRule
from featureaudit.scanning.column import Column
from featureaudit.scanning.disclosure import strictest
from featureaudit.scanning.rereading import Claim

REMEDY = "Drop {names} before training, or rebuild {them} from what is known at prediction time."
DEFINES = "It is part of the formula that defines the target."
# One leak shows in many ways. Of equally severe accounts, the most specific is kept.
MECHANISMS = (
    "rewritten",
    "group-mean", "determines-target", "transformed-target", "follows-target", "identifier-order",
    "any-of", "recorded-after", "picked-by-outcome", "formula", "rebuilds-leak",
    "threshold-formula", "few-columns", "future-dates", "next-period",
    "model-score", "relative-of-leak",
)  # fmt: skip


def accusation(
    columns: Iterable[Column], severity: Severity, message: str, reason: str, **more: Any
) -> Fact:
    accused = sorted(set(columns), key=lambda column: column.position)
    names = listed([column.name for column in accused], 4)
    remedy = REMEDY.format(names=names, them="it" if len(accused) == 1 else "them")
    if severity != "high":
        remedy = f"Check when this is recorded. If not before the outcome: {lowered(remedy)}"
    return Fact(
        severity=severity,
        columns=tuple(column.name for column in accused),
        message=message,
        proposals=tuple(propose(column, "review", reason) for column in accused),
        **{"remedy": remedy, **more},
    )


def accuse(
    sample: Labelled, columns: Sequence[Column], severity: Severity, message: str, reason: str,
    size: float, chart: Plot | None = None, **more: Any,
) -> Fact:  # fmt: skip
    """By what was measured on the sample. The usual chart is the target by the first column."""
    more = {"sampled": sample.sampled, "chart": chart or charts.by_bins(sample, columns[0])} | more
    return accusation(columns, severity, message, reason, size=size, **more)


def accuse_by_rule(
    sample: Labelled, columns: Sequence[Column], severity: Severity, rule: str, reason: str,
    counts: Iterable[int], chart: Plot | None = None, **more: Any,
) -> Fact:  # fmt: skip
    """`counts` are the rows on which the rule holds and those that it was tried on."""
    holding, rows = map(int, counts)
    if holding < rows:
        rule = rule.replace(" exactly when ", " when, and as a rule only when, ")
    message, more = f"{rule} {support(holding, rows)}.", {"sampled": False} | more
    return accuse(sample, columns, severity, message, reason, holding / rows, chart, **more)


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


@dataclass(frozen=True, eq=False)
class Cuts:
    """The classes of `outcome` are cuts of `formula(*columns)`, which reads as `subject`."""

    accused: Sequence[Column]
    outcome: Column
    contrast: Contrast
    rule: CutRule
    columns: Sequence[Column]
    subject: str = ""  # By default, the one column as it is.
    formula: Callable[..., np.ndarray] = np.asarray
    natural: bool = False  # The classes may be natural kinds.


def accuse_of_cuts(sample: Labelled, found: Iterable[Cuts], reason: str) -> Iterator[Fact]:
    claims: dict[Cuts, Claim] = {
        c: (partial(_by_stretch, c.rule, c.contrast, c.formula), [c.outcome, *c.columns])
        for c in found
    }
    for cuts, table in sample.counted(claims).items():
        rule, outcome, names = cuts.rule, cuts.outcome.name, cuts.contrast.names
        gate = strictest(*(column.show for column in cuts.columns))
        subject, show = cuts.subject or cuts.columns[0].name, gate.number if cuts.subject else gate
        wording = f"{rule.wording(outcome, names, subject, show)},"
        counts = rule.holding(table), table.sum()
        chart = charts.stacked(f"{outcome} by {subject}", rule.stretch_names(show), names, table)
        fact = accuse_by_rule(sample, cuts.accused, "high", wording, reason, counts, chart)
        yield excused(fact, NATURAL_CLASSES) if cuts.natural else fact


def _by_stretch(
    rule: CutRule, contrast: Contrast, formula: Callable, y: np.ndarray, *arrays: np.ndarray
) -> np.ndarray:
    return rule.table(formula(*arrays), contrast(y), len(contrast.names))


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
