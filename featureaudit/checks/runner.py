"""Runs every check, and keeps one that fails from taking the others with it."""

import hashlib
import json
import logging
from collections.abc import Callable
from datetime import date

import numpy as np
from msgspec.structs import replace

from featureaudit.checks.catalogue import Check, all_checks, find_check
from featureaudit.config.settings import Acceptance, CheckOptions, Settings
from featureaudit.errors import AuditError, InputError, NotRun, did_you_mean
from featureaudit.result import Accepted, CheckRun, Finding
from featureaudit.result.changes import is_worse
from featureaudit.scanning.evidence import Evidence

log = logging.getLogger(__name__)


def validate_options(settings: Settings) -> None:
    for name, options in settings.checks.items():
        known = find_check(name).thresholds
        for threshold in options.thresholds.keys() - known.keys():
            hint = did_you_mean(threshold, known) or f" It has: {', '.join(known) or 'none'}."
            raise InputError(f"The check {name} has no threshold {threshold!r}.{hint}")


def run_checks(
    evidence: Evidence, today: date, started: Callable[[str], None]
) -> tuple[Evidence, list[CheckRun]]:
    """The evidence with all the findings added, and how each check went."""
    runs = []
    for check in all_checks():
        started(check.name)
        findings, run = run_check(check, evidence, today)
        evidence = evidence.after(findings)
        runs.append(run)
    return evidence, runs


def run_check(check: Check, evidence: Evidence, today: date) -> tuple[list[Finding], CheckRun]:
    options = evidence.settings.checks.get(check.name, CheckOptions())
    thresholds = check.thresholds | options.thresholds
    run = CheckRun(
        check=check.name,
        title=check.title,
        why=check.manual["Why"],
        status="passed",
        thresholds=thresholds,
    )
    if not options.enabled:
        return [], replace(run, status="not run", value="Turned off in the settings.")
    try:
        with np.errstate(all="ignore"):  # An overflow or a 0 / 0 is a NaN, which fails any test.
            outcome = list(check.run(evidence, **thresholds))
    except NotRun as reason:
        return [], replace(run, status="not run", value=str(reason))
    except AuditError:
        raise
    except Exception as error:
        log.debug("%s failed", check.name, exc_info=True)
        # The error's own text could quote the data, so only its type is reported.
        return [], replace(run, status="failed", value=f"It stopped with {type(error).__name__}.")
    findings = [
        _accept(_identify(item, check, options), evidence.settings.accepted, today)
        for item in outcome
        if isinstance(item, Finding)
    ]
    findings = _without_echoes(findings)
    value = " ".join(item for item in outcome if isinstance(item, str))
    return findings, replace(run, status="flagged" if findings else "passed", value=value)


def _identify(finding: Finding, check: Check, options: CheckOptions) -> Finding:
    return replace(
        finding,
        check=check.name,
        id=_id_of(check.name, finding.columns, finding.key),
        severity=options.severity or finding.severity,
    )


def _id_of(check: str, columns: tuple[str, ...], key: str) -> str:
    digest = hashlib.sha256(json.dumps([check, sorted(columns), key]).encode()).hexdigest()
    return f"{check.partition('/')[2]}-{digest[:8]}"


def _covers(entry: Acceptance, finding: Finding) -> bool:
    """Mending one of a finding's columns changes its id, and must not undo its acceptance."""
    fewer = bool(finding.columns) and set(finding.columns) < set(entry.columns)
    return entry.id == (_id_of(finding.check, entry.columns, finding.key) if fewer else finding.id)


def _without_echoes(findings: list[Finding]) -> list[Finding]:
    """A change from the previous run needs no finding while the baseline shows it as plainly."""
    shown = {
        (finding.columns, finding.severity)
        for finding in findings
        if finding.is_against("baseline") and not finding.accepted
    }
    return [
        finding
        for finding in findings
        if not (finding.is_against("previous run") and (finding.columns, finding.severity) in shown)
    ]


def _accept(finding: Finding, accepted: tuple[Acceptance, ...], today: date) -> Finding:
    for entry in accepted:
        holds = _covers(entry, finding) and not entry.has_expired(today)
        if holds and not is_worse(finding, entry.severity, entry.size):
            return replace(finding, accepted=Accepted(reason=entry.reason, expires=entry.expires))
    return finding
