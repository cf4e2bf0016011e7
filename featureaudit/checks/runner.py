"""Runs the checks, and keeps one that fails from taking the others with it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from msgspec.structs import replace

from featureaudit.analyses.references import Reference
from featureaudit.checks.catalogue import Check, all_checks, find_check
from featureaudit.checks.quality.rule import with_rules
from featureaudit.config.settings import CheckOptions, Kind, Settings
from featureaudit.errors import AuditError, InputError, NotRun, did_you_mean
from featureaudit.facts.accusations import accused_by, standing
from featureaudit.facts.fact import Fact
from featureaudit.result import CheckRun
from featureaudit.scanning.scan import Scan

log = logging.getLogger(__name__)

MOST_ROUNDS = 12


@dataclass(frozen=True)
class Checked:
    facts: list[Fact]
    runs: list[CheckRun]
    scan: Scan  # With the leaks that the search found set aside; it holds the shared analyses.


def validate_options(settings: Settings) -> None:
    for name, options in settings.checks.items():
        known = find_check(name).thresholds
        for threshold in options.thresholds.keys() - known.keys():
            hint = did_you_mean(threshold, known) or f" It has: {', '.join(known) or 'none'}."
            raise InputError(f"The check {name} has no threshold {threshold!r}.{hint}")


def run_checks(
    scan: Scan,
    settings: Settings,
    references: Sequence[Reference] = (),
    started: Callable[[str], None] = lambda check: None,
    checks: Sequence[Check] | None = None,
    protected: Sequence[str] = (),
) -> Checked:
    """No check sees another's facts. The one loop sets accused columns aside and searches again.

    The leakage checks take part in it even when they are turned off, so that turning one off
    changes nothing but its own findings.
    """
    checks = list(with_rules(all_checks() if checks is None else checks, settings))
    given: dict[str, object] = {"depth": settings.depth, "references": tuple(references)}
    given |= {"protected": protected, "settings": settings}
    options = {check.name: settings.checks.get(check.name, CheckOptions()) for check in checks}
    runs: dict[str, CheckRun] = {}

    def run(check: Check, view: Scan) -> list[Fact]:
        started(check.name)
        needs = [given[name] for name in check.needs]
        found, runs[check.name] = _run(check, view, needs, options[check.name].thresholds)
        return found

    leakage = [check for check in checks if check.name.startswith("leakage/")]
    facts = [fact for check in leakage if not check.joint for fact in run(check, scan)]
    # A doubtful leak stays in the search at first, since an exact rule may yet need it.
    aside = accused_by(fact for fact in facts if fact.severity == "high")
    kinds = set(get_args(Kind))  # Of the columns just set aside: other checks' answers stand.
    answers: dict[str, list[Fact]] = {}
    for _ in range(MOST_ROUNDS):
        view, high = scan.setting_aside(aside), (f for f in facts if f.severity == "high")
        given["proven"] = [[scan.by_name[name] for name in f.columns] for f in high if f.proposals]
        answers |= {check.name: run(check, view) for check in leakage if check.joint & kinds}
        latest = [fact for found in answers.values() for fact in found]
        facts += (fresh := standing(latest))
        sure = accused_by(fact for fact in fresh if fact.severity == "high")
        further = (sure or accused_by(facts)) - aside
        if not further:
            facts += latest
            break
        aside, kinds = aside | further, {scan.by_name[name].kind for name in further}
    others = [check for check in checks if check not in leakage and options[check.name].enabled]
    view = scan.setting_aside([*accused_by(facts), *settings.known_after])
    facts += [fact for check in others for fact in run(check, view)]

    facts = [fact for fact in facts if options[fact.check].enabled]
    flagged = {fact.check for fact in facts}
    for check in checks:
        if not options[check.name].enabled:
            listed = _listed(check, options[check.name].thresholds)
            runs[check.name] = replace(
                listed, status="not run", value="Turned off in the settings."
            )
        elif check.name in flagged and runs[check.name].status != "failed":
            runs[check.name] = replace(runs[check.name], status="flagged")
    return Checked(facts, [runs[check.name] for check in checks], view)


def _listed(check: Check, thresholds: dict[str, float]) -> CheckRun:
    return CheckRun(
        check=check.name,
        title=check.title,
        why=check.manual["Why"],
        status="passed",
        thresholds=check.thresholds | thresholds,
    )


def _run(
    check: Check, scan: Scan, needs: Sequence[object], thresholds: dict[str, float]
) -> tuple[list[Fact], CheckRun]:
    run = _listed(check, thresholds)
    try:
        with np.errstate(all="ignore"):  # An overflow or a 0 / 0 is a NaN, which fails any test.
            stated = list(check.run(scan, *needs, **run.thresholds))
    except NotRun as reason:
        return [], replace(run, status="not run", value=str(reason))
    except AuditError:
        raise
    except Exception as error:
        return [], failed(run, error)
    facts = [replace(item, check=check.name) for item in stated if isinstance(item, Fact)]
    return facts, replace(run, value=" ".join(item for item in stated if isinstance(item, str)))


def failed(run: CheckRun, error: Exception) -> CheckRun:
    log.debug("%s failed", run.check, exc_info=error)
    # The error's own text could quote the data, so only its type is reported.
    return replace(run, status="failed", value=f"It stopped with {type(error).__name__}.")
