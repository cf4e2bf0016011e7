"""The one place that sets a finding's severity, applies acceptances, and sets columns aside."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from msgspec.structs import replace

from featureaudit.checks.catalogue import FAMILIES
from featureaudit.config.settings import SEVERITIES, CheckOptions, Settings
from featureaudit.facts.accusations import accused_by
from featureaudit.facts.cardinality import UNFIT_KINDS
from featureaudit.facts.fact import Fact
from featureaudit.phrasing import listed, lowered
from featureaudit.result import Action, CheckRun, Finding
from featureaudit.result.dictionary import KNOWN_AFTER
from featureaudit.scanning.scan import Scan
from featureaudit.triage.acceptance import acceptance_of
from featureaudit.triage.awaited import is_awaited
from featureaudit.triage.merging import (
    id_of,
    merged,
    most_specific,
    one_account_each,
    without_symptoms,
)
from featureaudit.triage.timing import allowing_for_time, answered

LEAK, DUPLICATE = "leak", "duplicate"


@dataclass(frozen=True)
class Exclusion:
    """Why no model is given a column."""

    cause: str  # In a word or two.
    action: Action  # A suspected leak is left out while it is reviewed.
    reason: str
    finding: Finding | None = None


@dataclass
class Triaged:
    findings: list[Finding] = field(default_factory=list)  # Most pressing first.
    excluded: dict[str, Exclusion] = field(default_factory=dict)
    confirmed: frozenset[str] = frozenset()  # Declared as known before the prediction.

    @property
    def leaks(self) -> set[str]:
        return {name for name, why in self.excluded.items() if why.cause in (LEAK, KNOWN_AFTER)}


def triage(scan: Scan, facts: Sequence[Fact], settings: Settings, today: date) -> Triaged:
    """Family by family, since a fault matters less in a column that an earlier one removes."""
    late = Exclusion(KNOWN_AFTER, "drop", "It is declared as known only after the prediction.")
    done = Triaged(
        excluded=dict.fromkeys(settings.known_after, late),
        confirmed=frozenset(name for name, when in settings.known.items() if when == "before"),
    )
    facts = list(without_symptoms(most_specific(list(map(allowing_for_time, facts)))))
    for family in FAMILIES:
        own = [fact for fact in facts if fact.family == family and not is_awaited(scan, fact)]
        own = one_account_each(own) if family == "leakage" else own
        # Being constant or empty is no excuse: the change that drift reports may be its cause.
        gone = {
            name: why
            for name, why in done.excluded.items()
            if not (why.finding and why.finding.family == "quality")
        }
        own = merged(own, partial(_is_moot, gone=gone))
        findings = [_finding(fact, gone, settings, today) for fact in own]
        for finding in _without_echoes(findings):
            done.findings.append(finding)
            _exclude(scan, finding, done.excluded)
        for column in scan.features if family == "cardinality" else ():
            if reason := UNFIT_KINDS.get(column.kind):  # No acceptance changes that; `--kind` does.
                cause = "free text" if column.kind == "text" else column.kind
                done.excluded.setdefault(column.name, Exclusion(cause, "drop", reason))
    done.findings.sort(key=lambda f: (bool(f.accepted), SEVERITIES.index(f.severity)))
    return done


def _is_moot(fact: Fact, gone: dict[str, Exclusion]) -> bool:
    named = bool(fact.columns) and not fact.stands_if_dropped
    return named and all(name in gone for name in fact.columns)


def _finding(fact: Fact, gone: dict[str, Exclusion], settings: Settings, today: date) -> Finding:
    chosen = settings.checks.get(fact.check, CheckOptions()).severity
    fact = fact if chosen else answered(fact, settings.known)
    severity, remedy, proposals = fact.severity, fact.remedy, fact.proposals
    if _is_moot(fact, gone):
        causes = {gone[name].cause for name in fact.columns}
        them = listed(fact.columns, 3)
        why = "as leakage" if causes <= {LEAK, KNOWN_AFTER} else "for another fault"
        why = "as declared" if causes == {KNOWN_AFTER} else why
        severity, remedy = (
            "low",
            f"The advice is to leave out {them} {why}. Otherwise: {lowered(remedy)}",
        )
    severity = chosen or severity
    if fact.family == "leakage":
        action: Action = "drop" if severity == "high" else "review"
        proposals = tuple(replace(proposal, action=action) for proposal in proposals)
    finding = replace(
        Finding(**{name: getattr(fact, name) for name in Finding.__struct_fields__}),
        id=id_of(fact),
        severity=severity,
        remedy=remedy,
        proposals=proposals,
    )
    return replace(finding, accepted=acceptance_of(finding, settings.accepted, today))


def _without_echoes(findings: list[Finding]) -> list[Finding]:
    """A change from the previous run needs no finding while the baseline shows it as plainly."""
    shown = {
        (f.check, f.columns, f.severity)
        for f in findings
        if f.is_against("baseline") and not f.accepted
    }
    return [
        f
        for f in findings
        if not (f.is_against("previous run") and (f.check, f.columns, f.severity) in shown)
    ]


def _exclude(scan: Scan, finding: Finding, excluded: dict[str, Exclusion]) -> None:
    leaks = accused_by([finding])
    for proposal in () if finding.accepted else finding.proposals:
        column = scan.by_name[proposal.column]
        if column.role != "feature" or not (column.name in leaks or proposal.action == "drop"):
            continue
        causes = {"leakage": LEAK, "redundancy": DUPLICATE}
        cause = causes.get(finding.family) or finding.check.partition("/")[2].replace("-", " ")
        exclusion = Exclusion(cause, proposal.action, proposal.reason, finding)
        earlier = excluded.setdefault(column.name, exclusion)
        # A doubtful leak with another fault goes.
        if proposal.action == "drop" and earlier.action != "drop":
            excluded[column.name] = Exclusion(earlier.cause, "drop", proposal.reason, finding)


def accounted(runs: Sequence[CheckRun], done: Triaged) -> list[CheckRun]:
    """The checks, each saying so if what it found is told under another's finding."""
    own = {finding.check for finding in done.findings}
    note = "What it found is part of another check's finding."
    return [
        replace(run, value=f"{run.value} {note}".strip())
        if run.status == "flagged" and run.check not in own
        else run
        for run in runs
    ]
